# The paper's Table 10: text, without noise and with it.
data: [rte, mrpc, stsb, cola, sst2, qnli, qqp, mnli]
noise: [0, 0.4]
net: [lstm, bert, gpt2]
method: all

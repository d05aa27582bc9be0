# The paper's Table 11: graphs, without noise and with it.
data: [mutag, proteins, nci1, molhiv]
noise: [0, 0.4]
net: [gcn, gat, gin]
method: all

# The cells of the paper's Tables 9 to 11 that a CPU can run.
data: [mutag, proteins, nci1]
net: [gcn, gat, gin]
noise: [0, 0.4]
---
data: [rte, mrpc, stsb, cola]
net: lstm
noise: [0, 0.4]
---
data: cifar10
net: lenet
noise: [0, 0.4]
---
data: cifar10
net: lenet
imbalance: 50

# The 344 cells of the paper's Tables 9 to 11 that docs/reproduction.md has.
# It takes about two and a half hours on two cores. Cells that are cheap have the paper's five seeds, and the others its first.
data: mutag
net: [gcn, gin, gat]
noise: [0, 0.4]
method: all
---
data: [proteins, nci1]
net: [gcn, gin]
noise: [0, 0.4]
method: all
---
data: [proteins, nci1]
net: gat
noise: [0, 0.4]
method: all
seeds: 42
---
data: [rte, mrpc, stsb, cola]
net: lstm
noise: [0, 0.4]
method: [spl, ttcl, mcl, screener_net, dcl, dds, dihcl, superloss, adaptive_cl]
seeds: 42
---
data: [stsb, cola]
noise: [0, 0.4]
net: lstm
method: base
---
data: cifar10
net: lenet
noise: [0, 0.4]
imbalance: 50
method: all
seeds: 42

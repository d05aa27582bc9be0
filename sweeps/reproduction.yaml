# The part of the paper's Table 11 that docs/reproduction.md has. It takes some hours on two cores.
data: mutag
net: [gcn, gin, gat]
noise: [0, 0.4]
method: all
---
data: [nci1, proteins]
net: [gcn, gin]
noise: [0, 0.4]
method: all

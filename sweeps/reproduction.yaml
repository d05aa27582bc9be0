# The part of the paper's Table 11 that docs/reproduction.md has. It takes under an hour on two cores.
data: mutag
net: [gcn, gin, gat]
noise: [0, 0.4]
method: all
---
data: proteins
net: [gcn, gin]
noise: [0, 0.4]
method: all
---
data: nci1
net: gcn
noise: [0, 0.4]
method: all
---
data: nci1-noise-0.4
net: gin
method: all

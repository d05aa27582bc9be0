# The part of the paper's Table 11 that docs/results.md reproduces. It takes some hours on two cores.
data: nci1
net: gcn
noise: [0, 0.4]
method: all
---
data: mutag
net: [gcn, gin, gat]
noise: [0, 0.4]
method: all
---
data: nci1
net: gin
noise: [0, 0.4]
method: [spl, ttcl, superloss]
---
data: proteins
net: [gcn, gin, gat]
noise: [0, 0.4]
method: [spl, ttcl, superloss]

# The paper's Table 8 and Figure 6: time and memory. Run it with --jobs 1, on a quiet machine.
data: cifar10
net: resnet18
method: all
---
data: rte
net: bert
method: all
---
data: nci1
net: gcn
method: all

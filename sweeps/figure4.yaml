# The paper's Figure 4: score against noise.
data: cifar10
net: resnet18
noise: [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8]
method: all
---
data: rte
net: bert
noise: [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8]
method: all
---
data: nci1
net: gcn
noise: [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8]
method: all

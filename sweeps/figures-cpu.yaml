# The paper's Figures 4 to 6, as far as docs/reproduction.md draws them. LeNet stands in for ResNet-18.
data: nci1
net: gcn
noise: [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8]
method: all
---
data: cifar10
net: lenet
imbalance: [1, 10, 50, 200]
method: all
seeds: 42

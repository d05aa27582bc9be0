# Every method once on images.
data: cifar10-noise-0.4
net: lenet
method: all
seeds: 42
---
data: cifar10-imbalance-50
net: lenet
method: superloss
seeds: 42

# The paper's Figure 5: score against imbalance.
data: cifar10
net: resnet18
imbalance: [1, 10, 20, 50, 100, 200]
method: all

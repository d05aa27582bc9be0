# The paper's Table 9: vision, in the three settings.
data: [cifar10, cifar100, tinyimagenet]
noise: [0, 0.4]
imbalance: 50
net: [lenet, resnet18, vit]
method: all

# Second looks at cells that differ from the paper, which docs/reproduction.md discusses.
data: nci1-noise-0.4
net: gin
method: ttcl
set:
  ttcl.teacher: [clean, same]
---
data: nci1-noise-0.4
net: gcn
method: adaptive_cl
set:
  adaptive_cl.order: [easy, random]
---
data: nci1-noise-0.4
net: gcn
method: adaptive_cl
set:
  adaptive_cl.order: [easy, random]
  adaptive_cl.gamma: 0
  adaptive_cl.bottom_gamma: 0
---
# Methods on images, as near to the toolkit's as their parameters go.
data: [cifar10, cifar10-imbalance-50]
net: lenet
method: [efficient_train, mcl]
seeds: 42
set:
  efficient_train.rand_aug: 0
  mcl.lam: 0
  mcl.minlam: 0
---
data: cifar10-imbalance-50
net: lenet
method: adaptive_cl
seeds: 42
set:
  adaptive_cl.order: random
  adaptive_cl.gamma: 0
  adaptive_cl.bottom_gamma: 0
---
# All five seeds of the cells on texts.
data: cola
net: lstm
method: screener_net
---
data: [cola-noise-0.4, rte-noise-0.4]
net: lstm
method: mcl
---
data: [stsb-noise-0.4, rte]
net: lstm
method: dihcl
---
data: [stsb-noise-0.4, rte-noise-0.4]
net: lstm
method: adaptive_cl
---
data: [mrpc, rte-noise-0.4]
net: lstm
method: dds

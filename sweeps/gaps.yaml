# Probes of the two largest gaps to the paper on NCI1, which docs/reproduction.md discusses.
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

# How much of TTCL's gain under noise is the teacher's clean labels, and how much is the order?
data: nci1-noise-0.4
net: gcn
method: ttcl
set:
  ttcl.teacher: [clean, same]
  ttcl.order: [easy, hard]
---
data: nci1-noise-0.4
net: gcn
method: ttcl
set:
  ttcl.order: random

# Every method and five stacks on real mistakes, for real.csv. The six tasks are in suites/.
tasks: real
method: [every, crossfit+logit_adjust, amend+logit_adjust, amend+elr, amend+gce, elr+gce]
---
# CIFAR-10N's worst labels, of which 40% are wrong.
data: cifar10-noise-human-worst
valid-labels: noisy
net: timm/resnet18.a1_in1k
freeze: true
reviews: [0, 200]
method: [amend, coteaching, crossfit, elr, gce]

# Two stacks and their methods on data that is both noisy and uneven, for docs/methods.md.
data: [news, banking77]
net: sentence-transformers/all-MiniLM-L6-v2
freeze: true
no-words: true
noise: 0.3
imbalance: 10
combine: true
seeds: [42, 666, 777, 888, 999, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13]
method: [crossfit, logit_adjust, class_balanced, crossfit+logit_adjust, class_balanced+crossfit]
---
data: clothing
net: facebook/dinov2-small
freeze: true
noise: 0.3
imbalance: 10
combine: true
seeds: [42, 666, 777, 888, 999, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13]
method: [crossfit, logit_adjust, class_balanced, crossfit+logit_adjust, class_balanced+crossfit]
---
data: letters
net: mlp
noise: 0.3
imbalance: 10
combine: true
seeds: [42, 666, 777, 888, 999, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13]
method: [crossfit, logit_adjust, class_balanced, crossfit+logit_adjust, class_balanced+crossfit]
---
data: [proteins, nci1]
net: gcn
noise: 0.3
imbalance: 10
combine: true
seeds: [42, 666, 777, 888, 999, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13]
method: [crossfit, logit_adjust, class_balanced, crossfit+logit_adjust, class_balanced+crossfit]

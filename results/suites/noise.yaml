# Two fifths of the training labels are changed at random.
data: mutag
net: [gcn, gin, gat]
noise: 0.4
---
data: [nci1, proteins]
net: [gcn, gin]
noise: 0.4
---
data: [news, banking77]
net: sentence-transformers/all-MiniLM-L6-v2
freeze: true
no-words: true
noise: 0.4
---
data: clothing
net: facebook/dinov2-small
freeze: true
noise: 0.4
---
data: letters
net: mlp
noise: 0.4
---
data: fashion-mnist
net: lenet
epochs: 5
lr: 0.001
noise: 0.4

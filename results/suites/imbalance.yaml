# The largest class keeps 50 times as many examples as the smallest.
data: [nci1, proteins]
net: gcn
imbalance: 50
---
data: proteins
net: gin
imbalance: 50
---
data: [news, banking77]
net: sentence-transformers/all-MiniLM-L6-v2
freeze: true
no-words: true
imbalance: 50
---
data: clothing
net: facebook/dinov2-small
freeze: true
imbalance: 50
---
data: letters
net: mlp
imbalance: 50
---
data: fashion-mnist
net: lenet
epochs: 5
lr: 0.001
imbalance: 50

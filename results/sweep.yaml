# Every method on every task of docs/leaderboard.md, which says where the data comes from, and what has run.
data: [nci1, proteins]
net: [gcn, gin]
noise: [0, 0.4]
imbalance: 50
method: every
---
data: [news/, banking77/, clothing/]
no-words: true
noise: [0, 0.4]
imbalance: 50
method: every
---
data: letters.csv
net: mlp
noise: [0, 0.4]
imbalance: 50
method: every
---
data: fashion-mnist/
net: lenet
epochs: 5
lr: 0.001
noise: [0, 0.4]
imbalance: 50
method: every
---
# ttcl with a teacher that has no clean labels.
data: [nci1, proteins]
net: [gcn, gin]
noise: 0.4
imbalance: 50
method: ttcl
set: {ttcl.teacher: same}
---
data: [news/, banking77/, clothing/]
no-words: true
noise: 0.4
imbalance: 50
method: ttcl
set: {ttcl.teacher: same}
---
data: letters.csv
net: mlp
noise: 0.4
imbalance: 50
method: ttcl
set: {ttcl.teacher: same}
---
data: fashion-mnist/
net: lenet
epochs: 5
lr: 0.001
noise: 0.4
imbalance: 50
method: ttcl
set: {ttcl.teacher: same}
---
# The stricter test: no clean validation labels, and a control of equal cost.
data: [news/, banking77/, clothing/]
no-words: true
noise: 0.4
valid-labels: noisy
method: every
control: true
---
data: letters.csv
net: mlp
noise: 0.4
valid-labels: noisy
method: every
control: true
---
data: [news/, banking77/, clothing/]
no-words: true
noise: 0.4
valid-labels: noisy
method: ttcl
set: {ttcl.teacher: same}
control: true
---
data: letters.csv
net: mlp
noise: 0.4
valid-labels: noisy
method: ttcl
set: {ttcl.teacher: same}
control: true
---
data: proteins
net: gcn
noise: 0.4
valid-labels: noisy
method: every
control: true
---
data: proteins
net: gcn
noise: 0.4
valid-labels: noisy
method: ttcl
set: {ttcl.teacher: same}
control: true

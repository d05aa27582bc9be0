data: motifs
imbalance: 50
net: gcn
epochs: 3
seeds: [42]
---
data: [motifs-noise-0.4]
net: gin
method: spl
batch_size: 20
seeds: 1,2
set:
  spl:
    start_rate: [0.1, 0.2]
  spl.grow_fn: geom

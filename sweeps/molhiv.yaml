# A short run of each graph net in its form for molecules.
data: molhiv
net: [gcn, gin, gat]
epochs: 3
seeds: 42

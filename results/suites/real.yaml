# The mistakes of crowdworkers and rules, with no answers and with 200 simulated ones. The nets are the defaults.
data: [youtube, semeval, sentiment, news]
net: sentence-transformers/all-MiniLM-L6-v2
freeze: true
reviews: [0, 200]
---
data: hausa
net: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
freeze: true
reviews: [0, 200]
---
data: music
net: tabmlp
reviews: [0, 200]

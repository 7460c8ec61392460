# tfbidaf-train --config fiore-embeddings-self-attention.yaml
row:
  report: Fiore (2019)
  source: Table 1
  name: Embeddings Self Attention
  reported: {exact: 56.54, f1: 59.82, avna: 65.61}
extends: fiore-embeddings.yaml
model:
  attention: {self_merge: average}
training:
  steps: 13281  # 850,000 examples.

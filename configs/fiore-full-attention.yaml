# tfbidaf-train --config fiore-full-attention.yaml
row:
  report: Fiore (2019)
  source: Table 1
  name: Novel Full Attention
  reported: {exact: 57.46, f1: 60.82, avna: 67.95}
extends: fiore-embeddings.yaml
model:
  attention: {full: linear}
training:
  steps: 31250  # 2,000,000 examples.

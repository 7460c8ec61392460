# tfbidaf-train --config fiore-h150.yaml
row:
  report: Fiore (2019)
  source: Table 2
  name: Hidden size 150
  reported: {exact: 53.84, f1: 56.65, avna: 63.88}
extends: fiore-baseline.yaml
model:
  hidden_size: 150
  dropout: 0.3
training:
  steps: 14062  # 900,000 examples.

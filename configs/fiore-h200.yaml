# tfbidaf-train --config fiore-h200.yaml
row:
  report: Fiore (2019)
  source: Table 2
  name: Hidden size 200
  reported: {exact: 54.81, f1: 57.95, avna: 64.34}
extends: fiore-baseline.yaml
model:
  hidden_size: 200
  dropout: 0.3
training:
  steps: 14062  # 900,000 examples.

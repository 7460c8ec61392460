# tfbidaf-train --config fiore-self-attention.yaml
# The report names no merge for this row. The others are sum, product, replace and two_pointers.
row:
  report: Fiore (2019)
  source: Table 2
  name: Self attention in BiDAF
  reported: {exact: 53.91, f1: 57.13, avna: 64.73}
extends: fiore-baseline.yaml
model:
  attention: {self_merge: average}
training:
  steps: 21875  # 1,400,000 examples.

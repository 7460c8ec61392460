# tfbidaf-train --config bl-h100.yaml
row:
  report: Blundell & Li (2018)
  source: Table 4
  name: h = 100
  reported: {exact: 65.601, f1: 75.713}
extends: best.yaml
model:
  hidden_size: 100

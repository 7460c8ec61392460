# tfbidaf-train --config bl-h150.yaml
row:
  report: Blundell & Li (2018)
  source: Table 4
  name: h = 150
  reported: {exact: 65.827, f1: 75.848}
extends: best.yaml
model:
  hidden_size: 150

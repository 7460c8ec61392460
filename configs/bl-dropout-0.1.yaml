# tfbidaf-train --config bl-dropout-0.1.yaml
row:
  report: Blundell & Li (2018)
  source: Table 4
  name: Dropout 0.1
  reported: {exact: 65.827, f1: 75.834}
extends: best.yaml
model:
  dropout: 0.1

# tfbidaf-train --config bl-dropout-0.2.yaml
row:
  report: Blundell & Li (2018)
  source: Table 4
  name: Dropout 0.2
  reported: {exact: 65.704, f1: 75.784}
extends: best.yaml
model:
  dropout: 0.2

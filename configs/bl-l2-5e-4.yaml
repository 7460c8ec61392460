# tfbidaf-train --config bl-l2-5e-4.yaml
row:
  report: Blundell & Li (2018)
  source: Table 4
  name: L2 5e-4
  reported: {exact: 65.184, f1: 75.501}
extends: best.yaml
optimizer:
  l2: 0.0005

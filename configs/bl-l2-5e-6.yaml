# tfbidaf-train --config bl-l2-5e-6.yaml
row:
  report: Blundell & Li (2018)
  source: Table 4
  name: L2 5e-6
  reported: {exact: 66.253, f1: 76.162}
extends: best.yaml
optimizer:
  l2: 0.000005

# tfbidaf-train --config bl-no-modeling.yaml
row:
  report: Blundell & Li (2018)
  source: Table 3
  name: No modeling layer
  reported: {exact: 43.794, f1: 54.829}
extends: best.yaml
model:
  modeling: {layers: 0}

# tfbidaf-train --config bl-no-highway.yaml
row:
  report: Blundell & Li (2018)
  source: Table 3
  name: No highway layer
  reported: {exact: 65.941, f1: 75.834}
extends: best.yaml
model:
  embedding: {highways: 0}

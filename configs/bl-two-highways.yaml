# tfbidaf-train --config bl-two-highways.yaml
row:
  report: Blundell & Li (2018)
  source: Text
  name: A second highway
  reported: no gain
extends: best.yaml
model:
  embedding: {highways: 2}

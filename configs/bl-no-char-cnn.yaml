# tfbidaf-train --config bl-no-char-cnn.yaml
row:
  report: Blundell & Li (2018)
  source: Table 3
  name: No char-CNN
  reported: {exact: 64.494, f1: 74.837}
extends: best.yaml
model:
  embedding: {characters: null}

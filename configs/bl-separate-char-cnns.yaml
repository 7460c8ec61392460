# tfbidaf-train --config bl-separate-char-cnns.yaml
row:
  report: Blundell & Li (2018)
  source: Text
  name: Separate char-CNNs
  reported: no gain
extends: best.yaml
model:
  embedding:
    characters: {shared: false}

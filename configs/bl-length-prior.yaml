# tfbidaf-train --config bl-length-prior.yaml
row:
  report: Blundell & Li (2018)
  source: Text
  name: Length prior
  reported: no gain
extends: best.yaml
text:
  decoding: length_prior

# tfbidaf-train --config fiore-no-attention.yaml
row:
  report: Fiore (2019)
  source: Text
  name: No attention
  reported: no score
extends: fiore-baseline.yaml
model:
  attention: {kind: none}

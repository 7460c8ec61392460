# tfbidaf-train --config fiore-deeper.yaml
row:
  report: Fiore (2019)
  source: Table 2
  name: Increased layers
  reported: {exact: 56.63, f1: 60.61, avna: 62.82}
extends: fiore-baseline.yaml
model:
  encoder: {layers: 2}
  modeling: {layers: 3}
training:
  steps: 14844  # 950,000 examples.

# tfbidaf-train --config bl-separate-encoders.yaml
row:
  report: Blundell & Li (2018)
  source: Text
  name: BiDAF attention, separate BiLSTMs and a modeling layer
  reported: {exact: 63.671, f1: 73.406}
extends: bl-baseline-bidaf.yaml
model:
  recurrence: lstm
  dropout_at: [embedding, output]
  encoder: {shared: false}
  modeling: {dense: false, layers: 2}
training:
  steps: 10000  # The report gives no length for this run: this is its best model's.

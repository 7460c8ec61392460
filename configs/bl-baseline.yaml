# tfbidaf-train --config bl-baseline.yaml
# The baseline of the 2018 course: a GRU, dot-product attention and one ReLU layer.
row:
  report: Blundell & Li (2018)
  source: Text
  name: Baseline
  reported: {exact: 34.418, f1: 43.434}
extends: best.yaml
text:
  context_tokens: 600
  decoding: independent
model:
  recurrence: gru
  dropout_at: [embedding, attended]
  embedding: {characters: null, highways: 0}
  attention: {kind: dot}
  modeling: {dense: true, layers: 0}
optimizer:
  halve_every: null
  l2: 0
training:
  steps: 15000

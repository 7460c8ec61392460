# Trains from scratch without pretrained vectors, for languages that have none at hand.
#   tfbidaf-train --config no-vectors.yaml --train mine.csv
extends: fast.yaml
data:
  train: null
  dev: null
  holdout: 0.1
vectors:
  source: none
  length: null
  trainable_words: 5000
  size: 32
model:
  dropout: 0.2
optimizer:
  warmup_steps: 20
training:
  epochs: 5
  batch_size: 32
  evaluate_every: null

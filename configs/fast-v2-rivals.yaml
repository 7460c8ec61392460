# Trains fast-v2-taught.yaml's model further, with many rivals: the recipe of the reader squad2.
#   tfbidaf-train --config fast-v2-taught.yaml && tfbidaf-train --config fast-v2-rivals.yaml
# Its score and time are in docs/performance.md.
extends: fast-v2-taught.yaml
start_from: runs/fast-v2-taught
seed: 4
optimizer:
  learning_rate: 0.0022
training:
  epochs: 4.5
  rival_share: 0.7
  keep_best: last
augmentation:
  surrounded: 0.04

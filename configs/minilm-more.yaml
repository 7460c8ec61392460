# Trains minilm-decoys.yaml's model further, with fewer decoys.
#   tfbidaf-train --config minilm-decoys.yaml && tfbidaf-train --config minilm-more.yaml
extends: minilm-long.yaml
start_from: runs/minilm-decoys
seed: 5
optimizer:
  learning_rate: 0.0005
training:
  steps: 2600
  keep_best: last
augmentation:
  decoys: 0.04

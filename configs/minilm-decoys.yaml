# Trains minilm-long.yaml's model to tell like sentences apart.
#   tfbidaf-train --config minilm-long.yaml && tfbidaf-train --config minilm-decoys.yaml
extends: minilm-long.yaml
start_from: runs/minilm-long
seed: 4
optimizer:
  learning_rate: 0.0004
  warmup_steps: 20
training:
  steps: 250
  keep_best: last  # Decoys cost a little held-out F1.
augmentation:
  decoys: 0.1

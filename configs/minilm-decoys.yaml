# Trains minilm-long.yaml's model to tell like sentences apart: the recipe of squad2-minilm.
#   python tools/make_bundle.py runs/minilm-long runs/minilm-long-bundle --threshold 0.94
#   tfbidaf-train --config minilm-decoys.yaml
# Decoys cost a little held-out F1. So this starts from a bundle with a threshold for people, which
# scores lower: the run folder's own weights would be kept as the best.
extends: minilm-long.yaml
start_from: runs/minilm-long-bundle
seed: 4
optimizer:
  learning_rate: 0.0004
  warmup_steps: 20
training:
  steps: 250
augmentation:
  decoys: 0.1

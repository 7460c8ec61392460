# Adapts a trained reader to your own data.
#   tfbidaf-train --config finetune.yaml --from squad1 --train mine.csv
# The model, vectors and text sections come from the reader. Without --dev, a fifth is held out.
data:
  holdout: 0.2
optimizer:
  learning_rate: 0.001
  beta_2: 0.99
  warmup_steps: 10
  linear_decay: 0.7
training:
  epochs: 4
  batch_size: 16
  rival_share: 1

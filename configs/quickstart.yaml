# A small reader on the shipped sample, with no download.
#   tfbidaf-train --config quickstart.yaml
# The sample is model-written and far easier than SQuAD: the run shows that everything works.
extends: fast.yaml
data:
  train: sample
  dev: null
  holdout: 0.15
vectors:
  source: none
  length: null
  trainable_words: 200
  size: 32
model:
  hidden_size: 32
  embedding:
    characters: {filters: 32}
    projection: 64
  modeling: {self_attention: false}
optimizer:
  learning_rate: 0.005
  weight_decay: 0
  warmup_steps: 20
training:
  epochs: 10
  batch_size: 32
  rival_share: 0
  evaluate_every: 130

# Teaches fast.yaml's model to abstain, on SQuAD 2.0: the recipe of the reader squad2-0.1.
#   tfbidaf-train --config fast-v2.yaml
# Its score and time are in docs/performance.md.
extends: fast.yaml
start_from: squad1-0.1
data:
  train: squad/v2.0:train
  dev: squad/v2.0:course
  holdout: 0.04
model:
  output: {no_answer: verifier}
optimizer:
  learning_rate: 0.003
training:
  epochs: 2.5
  rival_share: 0.08
abstention:
  unanswerable_share: 0.5  # As SQuAD 2.0's authors built its test sets. Training has a third.

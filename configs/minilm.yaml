# Contextual vectors under BiDAF, trained mostly on excerpts, which take half the time.
#   tfbidaf-train --config minilm.yaml
# The model card lists the stages that go on from it to the reader squad2-minilm.
data:
  train: squad/v2.0:train
  dev: squad/v2.0:course
  holdout: 0.02
text:
  context_tokens: 256
  question_tokens: 30
  answer_tokens: 30
vectors:
  source: cross-encoder/ms-marco-MiniLM-L6-v2
model:
  hidden_size: 48
  dropout: 0
  embedding:
    contextual: {adapter_rank: 32, frozen_layers: 1, int8: true}
    characters: null
    projection: 96
    highways: 0
  encoder: {layers: 0}
  attention: {init: dot}
  modeling: {layers: 1}
  output: {no_answer: token}
optimizer:
  learning_rate: 0.0008
  beta_2: 0.99
  clip_norm: 1
  warmup_steps: 100
  linear_decay: 0.5
training:
  steps: 2400
  batch_size: 32
  rival_share: 0.1
  evaluate_every: 1000000  # Only at the end.
augmentation:
  typed_questions: 0.3
  surrounded: 0.04
  excerpts: 0.8
abstention:
  unanswerable_share: 0.5

# minilm.yaml's model with fewer adapters, on SQuAD 1.1 and a short schedule.
#   tfbidaf-train --config minilm-short.yaml
# Its score and time are in docs/performance.md.
extends: minilm.yaml
data:
  train: squad/v1.1:train
  dev: squad/v1.1:validation
model:
  embedding:
    contextual: {adapter_rank: 16, frozen_layers: 2}
  output: {no_answer: never}
optimizer:
  learning_rate: 0.0012
  warmup_steps: 50
  linear_decay: 0.7
training:
  steps: 2000
  batch_size: 16
  rival_share: 0
augmentation:
  typed_questions: 0
  surrounded: 0
abstention:
  unanswerable_share: null

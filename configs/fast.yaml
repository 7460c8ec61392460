# A small model that passes Blundell & Li's F1 on a CPU: the recipe of the reader squad1-0.1.
#   tfbidaf-train --config fast.yaml
# Its score and time are in docs/performance.md.
data:
  train: squad/v1.1:train
  dev: squad/v1.1:validation
  holdout: 0.05
text:
  context_tokens: 256
  question_tokens: 24
vectors:
  source: sentence-transformers/all-MiniLM-L6-v2
  length: 5
model:
  hidden_size: 64
  dropout: 0.1
  dropout_mask: per_sequence
  embedding:
    characters: {per_word: 12, lowercase: false, size: 16, filters: 64, width: 3}
    projection: 128
    match_features: true
  attention: {init: dot, layer_norm: true, project: true, question_summary: true}
  modeling: {self_attention: true, layers: 1}
  output: {kind: chained}
optimizer:
  learning_rate: 0.0035
  beta_2: 0.99
  weight_decay: 0.05
  warmup_steps: 100
  linear_decay: 0.7
training:
  epochs: 4
  batch_size: 48
  rival_share: 0.15
  evaluate_every: 1000000  # Only at the end.
  checkpoint_every: 250

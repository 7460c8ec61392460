seed: 0
text:
  context_tokens: 256
  window_overlap: 64
  question_tokens: 24
  answer_tokens: 16
vectors:
  source: sentence-transformers/all-MiniLM-L6-v2
  keep: 100000
  length: 5.0
  trainable_words: 0
  size: 100
model:
  hidden_size: 64
  dropout: 0.1
  dropout_mask: per_sequence
  embedding:
    characters:
      per_word: 12
      lowercase: false
      size: 16
      filters: 64
      width: 3
    projection: 128
    match_features: true
    highways: 1
  encoder:
    layers: 1
  attention:
    init: dot
    layer_norm: true
    project: true
    question_summary: true
  modeling:
    self_attention: true
    layers: 1
  output:
    kind: chained
optimizer:
  kind: adam
  learning_rate: 0.0035
  beta_2: 0.99
  epsilon: 1.0e-08
  clip_norm: 5.0
  l2: 0.0
  weight_decay: 0.05
  warmup_steps: 100
  halve_every: null
  linear_decay: 0.7
  ema_decay: 0.0
training:
  steps: null
  epochs: 4.0
  batch_size: 48
  rival_share: 0.15
  evaluate_every: 1000000
  keep_best: f1
  patience: null
  checkpoint_every: 250
  precision: auto
  replicas: auto

seed: 2
text:
  context_tokens: 256
  window_overlap: 64
  question_tokens: 24
  answer_tokens: 30
  decoding: joint
  mend_slips: true
  word_prior: 0.5
  paragraph_tokens: 64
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
  dropout_at:
  - embedding
  - output
  recurrence: lstm
  embedding:
    contextual: null
    characters:
      per_word: 12
      lowercase: false
      size: 16
      filters: 64
      width: 3
      convolutions: 1
      shared: true
      join: before_highways
    projection: 128
    projection_bias: true
    match_features: true
    exact_match: false
    aligned_question: false
    highways: 1
  encoder:
    layer: null
    options: null
    layers: 1
    shared: true
  attention:
    layer: null
    options: null
    kind: bidaf
    query_to_context: max
    self_merge: null
    full: null
    init: dot
    layer_norm: true
    project: true
    question_summary: true
  modeling:
    layer: null
    options: null
    gated_self_attention: false
    self_attention: true
    dense: false
    self_matching: null
    layers: 1
  output:
    layer: null
    options: null
    kind: chained
    no_answer: never
optimizer:
  kind: adam
  learning_rate: 0.001
  beta_2: 0.99
  epsilon: 1.0e-08
  clip_norm: 5.0
  l2: 0.0
  weight_decay: 0.05
  warmup_steps: 100
  halve_every: null
  linear_decay: 0.9
  ema_decay: 0.0
training:
  steps: null
  epochs: 0.8
  batch_size: 48
  rival_share: 0.7
  teacher_weight: 0.7
  borrowed_questions: 0.0
  evaluate_every: 1000000
  keep_best: last
  patience: null
  checkpoint_every: 250
  precision: auto
  compile: auto
  replicas: auto
  strategy: auto
augmentation:
  typed_questions: 0.25
  capitals: 0.05
  surrounded: 0.04
  excerpts: 0.0
  excerpt_tokens: 48
  decoys: 0.0
abstention:
  threshold: null
  unanswerable_share: null

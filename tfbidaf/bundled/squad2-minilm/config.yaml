seed: 6
text:
  context_tokens: 256
  window_overlap: 64
  question_tokens: 30
  answer_tokens: 30
  decoding: joint
  mend_slips: true
  word_prior: 0.5
  paragraph_tokens: 64
vectors:
  source: cross-encoder/ms-marco-MiniLM-L6-v2
  keep: 100000
  length: null
  trainable_words: 0
  size: 100
model:
  hidden_size: 48
  dropout: 0.0
  dropout_mask: per_token
  dropout_at:
  - embedding
  - output
  recurrence: lstm
  embedding:
    contextual:
      layers: null
      adapter_rank: 32
      frozen_layers: 1
      int8: true
    characters: null
    projection: 96
    projection_bias: true
    match_features: false
    exact_match: false
    aligned_question: false
    highways: 0
  encoder:
    layer: null
    options: null
    layers: 0
    shared: true
  attention:
    layer: null
    options: null
    kind: bidaf
    query_to_context: max
    self_merge: null
    full: null
    init: dot
    layer_norm: false
    project: false
    question_summary: false
  modeling:
    layer: null
    options: null
    gated_self_attention: false
    self_attention: false
    dense: false
    self_matching: null
    layers: 1
  output:
    layer: null
    options: null
    kind: bidaf
    no_answer: token
optimizer:
  kind: adam
  learning_rate: 0.0005
  beta_2: 0.99
  epsilon: 1.0e-08
  clip_norm: 1.0
  l2: 0.0
  weight_decay: 0.0
  warmup_steps: 50
  halve_every: null
  linear_decay: 0.8
  ema_decay: 0.0
training:
  steps: 2200
  epochs: null
  batch_size: 32
  rival_share: 0.2
  teacher_weight: 0.7
  borrowed_questions: 0.0
  evaluate_every: 1000000
  keep_best: last
  patience: null
  checkpoint_every: 100
  precision: auto
  compile: auto
  replicas: auto
  strategy: auto
augmentation:
  typed_questions: 0.25
  capitals: 0.0
  surrounded: 0.12
  excerpts: 0.25
  excerpt_tokens: 48
  decoys: 0.04
abstention:
  threshold: null
  unanswerable_share: 0.5

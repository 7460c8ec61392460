# Trains fast-v2.yaml's model further, on text as it comes.
#   tfbidaf-train --config fast-v2-documents.yaml
extends: fast-v2.yaml
start_from: squad2-0.1
seed: 1
text:
  answer_tokens: 30
  mend_slips: true
  word_prior: 0.5
  paragraph_tokens: 64
optimizer:
  learning_rate: 0.0025
  linear_decay: 0.8
training:
  epochs: 2
  rival_share: 0.1
augmentation:
  typed_questions: 0.3
  capitals: 0.05
  surrounded: 0.08
  excerpts: 0.15

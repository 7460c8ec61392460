# Trains minilm.yaml's model further, on passages among other text.
#   tfbidaf-train --config minilm.yaml && tfbidaf-train --config minilm-documents.yaml
# Its score and time are in docs/performance.md.
extends: minilm.yaml
start_from: runs/minilm
seed: 1
text:
  mend_slips: true
  word_prior: 0.5
  paragraph_tokens: 64
optimizer:
  learning_rate: 0.0006
  warmup_steps: 50
  linear_decay: 0.8
training:
  steps: 900
  rival_share: 0.25
augmentation:
  typed_questions: 0.35
  surrounded: 0.25
  excerpts: 0.25

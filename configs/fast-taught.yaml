# Trains squad2 further without its verifier, on SQuAD 1.1: the recipe of the reader squad1.
#   tfbidaf-train --config fast-taught.yaml
# Its score and time are in docs/performance.md.
extends: fast.yaml
start_from: squad2
seed: 2
text:
  answer_tokens: 30
  mend_slips: true
  word_prior: 0.5
  paragraph_tokens: 64
model:
  output: {no_answer: never}
optimizer:
  learning_rate: 0.001
  linear_decay: 0.9
training:
  epochs: 0.8
  rival_share: 0.7
  keep_best: last
  teacher: deepset/tinyroberta-squad2
augmentation:
  typed_questions: 0.25
  capitals: 0.05
  surrounded: 0.04

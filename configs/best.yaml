# tfbidaf-train --config best.yaml
# The settings of Table 2, on SQuAD 1.1. The report took 7 to 8 hours on a GPU.
row:
  report: Blundell & Li (2018)
  source: Tables 1, 3 and 4
  name: Best model
  reported: {exact: 66.566, f1: 76.108}
data:
  train: squad/v1.1:train
  dev: squad/v1.1:validation
text:
  context_tokens: 250
  question_tokens: 30
  answer_tokens: 16
vectors:
  source: stanfordnlp/glove
model:
  hidden_size: 200
  dropout: 0.15
  embedding:
    characters: {per_word: 8, size: 20, filters: 100, width: 5}
    highways: 1
  modeling:
    layers: 2
optimizer:
  learning_rate: 0.001
  halve_every: 4000
  clip_norm: 5
  l2: 0.00005
training:
  steps: 10000
  batch_size: 100
  evaluate_every: 500
  keep_best: exact
  checkpoint_every: 25

# tfbidaf-train --config fiore-embeddings.yaml
# Fiore's best model. Its leaderboard entry scored EM 58.007 and F1 61.685 on dev.
row:
  report: Fiore (2019)
  source: Table 1
  name: Embeddings
  reported: {exact: 57.92, f1: 61.69, avna: 68.22}
extends: fiore-characters-v1.yaml
vectors:
  trainable_words: 1000000  # All of them.
model:
  hidden_size: 200
  dropout: 0.3
  recurrence: gru
training:
  steps: 21875  # 1,400,000 examples.

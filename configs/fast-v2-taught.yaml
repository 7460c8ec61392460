# Trains fast-v2-documents.yaml's model further, with a teacher: the recipe of the reader squad2.
#   tfbidaf-train --config fast-v2-documents.yaml && tfbidaf-train --config fast-v2-taught.yaml
# Its score and time are in docs/performance.md.
extends: fast-v2-documents.yaml
start_from: runs/fast-v2-documents
seed: 3
optimizer:
  learning_rate: 0.002
  linear_decay: 0.9
training:
  teacher: deepset/tinyroberta-squad2

# Trains fast-v2-documents.yaml's model further, with a teacher.
#   tfbidaf-train --config fast-v2-documents.yaml && tfbidaf-train --config fast-v2-taught.yaml
# fast-v2-rivals.yaml goes on from it to the reader squad2.
extends: fast-v2-documents.yaml
start_from: runs/fast-v2-documents
seed: 3
optimizer:
  learning_rate: 0.002
  linear_decay: 0.9
training:
  teacher: deepset/tinyroberta-squad2

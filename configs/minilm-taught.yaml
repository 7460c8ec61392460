# Trains minilm-documents.yaml's model further, with a teacher.
#   tfbidaf-train --config minilm-documents.yaml && tfbidaf-train --config minilm-taught.yaml
# Its score and time are in docs/performance.md.
extends: minilm-documents.yaml
start_from: runs/minilm-documents
seed: 2
data:
  dev: null  # The held-out articles score it.
training:
  steps: 1200
  rival_share: 0.2
  teacher: deepset/tinyroberta-squad2
augmentation:
  typed_questions: 0.3
  surrounded: 0.1
  excerpts: 0.6

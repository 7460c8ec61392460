# Trains minilm-taught.yaml's model further, without a teacher and mostly on whole passages.
#   tfbidaf-train --config minilm-taught.yaml && tfbidaf-train --config minilm-long.yaml
extends: minilm-documents.yaml
start_from: runs/minilm-taught
seed: 3
data:
  dev: null  # The held-out articles score it.
training:
  steps: 1700
  rival_share: 0.2
augmentation:
  typed_questions: 0.25
  surrounded: 0.12

# fast.yaml's model on a short schedule, for single paragraphs.
#   tfbidaf-train --config short.yaml
# Its score and time are in docs/performance.md.
extends: fast.yaml
model:
  dropout: 0.05
training:
  epochs: 1.4
  batch_size: 32
  rival_share: 0

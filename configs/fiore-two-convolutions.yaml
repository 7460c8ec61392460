# tfbidaf-train --config fiore-two-convolutions.yaml
row:
  report: Fiore (2019)
  source: Text
  name: Two character convolutions
  reported: abandoned
extends: fiore-characters-v1.yaml
model:
  embedding:
    characters: {convolutions: 2}
training:
  steps: 1562  # 100,000 examples.

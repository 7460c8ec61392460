# tfbidaf-train --config fiore-characters-v1.yaml
row:
  report: Fiore (2019)
  source: Table 2
  name: Character embeddings v1
  reported: {exact: 57.92, f1: 61.56, avna: 67.27}
extends: fiore-baseline.yaml
model:
  embedding:
    characters: {per_word: 16, lowercase: false, size: 16, width: 5, filters: 64}
training:
  steps: 18750  # 1,200,000 examples.

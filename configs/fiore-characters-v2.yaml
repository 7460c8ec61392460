# tfbidaf-train --config fiore-characters-v2.yaml
row:
  report: Fiore (2019)
  source: Table 2
  name: Character embeddings v2
  reported: {exact: 56.78, f1: 59.94, avna: 65.92}
extends: fiore-baseline.yaml
model:
  embedding:
    characters: {per_word: 16, lowercase: false, size: 24, width: 3, filters: 50}
training:
  steps: 18750  # 1,200,000 examples.

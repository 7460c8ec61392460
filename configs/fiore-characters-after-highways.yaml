# tfbidaf-train --config fiore-characters-after-highways.yaml
row:
  report: Fiore (2019)
  source: Text
  name: Characters joined after the highways
  reported: worse than before them
extends: fiore-characters-v1.yaml
model:
  embedding:
    characters: {join: after_highways}

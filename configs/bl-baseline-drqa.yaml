# tfbidaf-train --config bl-baseline-drqa.yaml
row:
  report: Blundell & Li (2018)
  source: Text
  name: Baseline with DrQA features
  reported: {exact: 53.463, f1: 64.582}
extends: bl-baseline.yaml
model:
  embedding: {exact_match: true, aligned_question: true}
training:
  steps: 6500

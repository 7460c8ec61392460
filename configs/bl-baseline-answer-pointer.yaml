# tfbidaf-train --config bl-baseline-answer-pointer.yaml
row:
  report: Blundell & Li (2018)
  source: Text
  name: Baseline with Answer Pointer
  reported: about 2 EM and 3 F1 above the baseline
extends: bl-baseline.yaml
model:
  output: {kind: answer_pointer}
training:
  steps: 14000

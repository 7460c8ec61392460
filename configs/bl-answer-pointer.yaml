# tfbidaf-train --config bl-answer-pointer.yaml
row:
  report: Blundell & Li (2018)
  source: Table 3
  name: With Answer Pointer
  reported: {exact: 66.064, f1: 75.891}
extends: best.yaml
model:
  output: {kind: answer_pointer}

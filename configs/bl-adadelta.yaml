# tfbidaf-train --config bl-adadelta.yaml
row:
  report: Blundell & Li (2018)
  source: Text
  name: Adadelta
  reported: smoother and slower
extends: best.yaml
optimizer:
  kind: adadelta
  learning_rate: 0.5  # The report also tried 0.1 and 1.0.
  beta_2: 0.95  # TensorFlow's default rho.
  halve_every: null

# tfbidaf-train --config bl-ema.yaml
row:
  report: Blundell & Li (2018)
  source: Text
  name: Weight EMA
  reported: no gain
extends: best.yaml
optimizer:
  ema_decay: 0.999  # The report gives no decay.

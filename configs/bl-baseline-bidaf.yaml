# tfbidaf-train --config bl-baseline-bidaf.yaml
row:
  report: Blundell & Li (2018)
  source: Text
  name: Baseline with BiDAF attention
  reported: about 6 EM and 7 F1 above the baseline
extends: bl-baseline.yaml
text:
  context_tokens: 250
model:
  attention: {kind: bidaf}

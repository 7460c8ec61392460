# tfbidaf-train --config fiore-full-attention-pointers.yaml
row:
  report: Fiore (2019)
  source: Text
  name: Full attention, with pointers over the question too
  reported: seemed better, but abstained far more
extends: fiore-full-attention.yaml
model:
  attention: {full: pointers}

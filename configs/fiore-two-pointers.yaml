# tfbidaf-train --config fiore-two-pointers.yaml
row:
  report: Fiore (2019)
  source: Text
  name: Self attention with two pointers
  reported: the best merge, with no score
extends: fiore-self-attention.yaml
model:
  attention: {self_merge: two_pointers}

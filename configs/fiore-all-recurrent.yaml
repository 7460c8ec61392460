# tfbidaf-train --config fiore-all-recurrent.yaml
row:
  report: Fiore (2019)
  source: Table 2
  name: All recurrent plus self attention
  reported: {exact: 49.24, f1: 53.02, avna: 64.21}
extends: fiore-baseline.yaml
model:
  recurrence: gru
  modeling: {gated_self_attention: true}
training:
  steps: 17188  # 1,100,000 examples.

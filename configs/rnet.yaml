# tfbidaf-train --config rnet.yaml
# R-Net (Wang et al. 2017), trained as best.yaml is. docs/extending.md lists the departures.
extends: best.yaml
row:
  report: Blundell & Li (2018)
  source: Table 1
  name: R-Net, adapted
  reported: {exact: 72.3, f1: 80.6}
model:
  hidden_size: 75
  recurrence: gru
  embedding: {highways: 0}
  encoder: {layers: 3}
  attention: {kind: gated}
  modeling: {self_matching: dot, layers: 1}
  output: {kind: additive}

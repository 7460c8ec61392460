# tfbidaf-train --config fusionnet.yaml
# FusionNet (Huang et al. 2018), trained as best.yaml is. docs/extending.md lists the departures.
extends: best.yaml
row:
  report: Blundell & Li (2018)
  source: Table 1
  name: FusionNet, adapted
  reported: {exact: 75.3, f1: 83.6}
model:
  hidden_size: 125
  embedding: {characters: null, highways: 0, exact_match: true, aligned_question: true}
  encoder: {layers: 2, shared: false}
  attention: {kind: fully_aware}
  modeling: {self_matching: fully_aware, layers: 1}
  output: {kind: bilinear}

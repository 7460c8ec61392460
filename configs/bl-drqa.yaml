# tfbidaf-train --config bl-drqa.yaml
row:
  report: Blundell & Li (2018)
  source: Text
  name: DrQA features on BiDAF
  reported: no gain
extends: best.yaml
model:
  embedding: {exact_match: true, aligned_question: true}

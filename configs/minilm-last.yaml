# The last stage of squad2-minilm, whose weights are the mean of this run's and minilm-more.yaml's.
#   tfbidaf-train --config minilm-more.yaml && tfbidaf-train --config minilm-last.yaml
extends: minilm-more.yaml
start_from: runs/minilm-more
seed: 6
training:
  steps: 2200

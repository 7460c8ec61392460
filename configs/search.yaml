# A random search around fast.yaml, over the four settings that Blundell & Li tuned.
#   tfbidaf-tune --config search.yaml
# Its output is in docs/search.md.
base: fast.yaml
method: random  # Or hyperband, or bayesian.
trials: 8
space:
  optimizer.learning_rate: {log: [0.0005, 0.01]}
  model.dropout: {linear: [0, 0.3]}
  model.hidden_size: [48, 64, 100]
  optimizer.l2: {log: [0.000005, 0.0005]}
trial:  # For the trials alone. best.yaml keeps the base's values.
  data: {holdout: 0.03}
  optimizer: {warmup_steps: 30}
  training: {epochs: 0.12, batch_size: 32, rival_share: 0}

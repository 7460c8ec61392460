# tfbidaf-train --config fiore-baseline.yaml
# The baseline of the 2019 course, on SQuAD 2.0.
row:
  report: Fiore (2019)
  source: Table 1
  name: Baseline
  reported: {exact: 51.83, f1: 54.99, avna: 62.98}
data:
  train: squad/v2.0:train
  dev: squad/v2.0:course
text:
  context_tokens: 400
  question_tokens: 50
  answer_tokens: 15
vectors:
  source: stanfordnlp/glove:glove.840B.300d
  keep: 1  # Only the training words.
model:
  hidden_size: 100
  dropout: 0.2
  dropout_at: [vectors, similarity]
  embedding: {characters: null, projection: hidden_size, projection_bias: false, highways: 2}
  attention: {query_to_context: product}
  output: {no_answer: token}
optimizer:
  kind: adadelta
  learning_rate: 0.5
  beta_2: 0.9
  epsilon: 0.000001
  ema_decay: 0.999
training:
  steps: 15625  # 1,000,000 examples.
  batch_size: 64
  evaluate_every: 781  # 50,000 examples.
abstention:
  threshold: 0.5  # Whenever no answer is likelier than the best span. With null, it is fitted.

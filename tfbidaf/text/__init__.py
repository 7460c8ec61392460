"""From text to the model's inputs, in core TensorFlow ops.

Training, prediction and the export all run this code, so they cannot drift apart.
"""

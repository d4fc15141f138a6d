# @package _global_
# As `spotter`, but a frozen recognizer reads the predicted outlines and its errors tune their points.
defaults:
  - spotter

recognizer: fast
model:
  init_args:
    recognizer:
      class_path: textsr.weights.start.stored_recognizer
      init_args:
        weights: ${recognizer}

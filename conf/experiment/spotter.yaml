# @package _global_
# The `fast` spotter on the research sets of scene text, trained apart from the recognizer.
defaults:
  - override /model: spotter
  - override /data: scenes

lr: 3.0e-4
batch_size: 8
size: 320
synthetic: 0.25
scenes:
  - ${data_root}/scenes/totaltext-train
  - ${data_root}/scenes/ic15-train

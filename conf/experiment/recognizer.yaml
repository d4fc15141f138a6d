# @package _global_
# The `fast` recognizer on the research sets of scene text, in printable ASCII.
defaults:
  - override /model: recognizer
  - override /data: words

lr: 6.0e-4
batch_size: 64
synthetic: 0.8
words:
  - ${data_root}/words/ic15-train
  - ${data_root}/words/ic13-borndigital-train
  - ${data_root}/words/iiit5k-train
  - ${data_root}/words/svt-train
pairs:
  - ${data_root}/pairs/textzoom-train
scenes:
  - ${data_root}/scenes/totaltext-train
  - ${data_root}/scenes/ic15-train

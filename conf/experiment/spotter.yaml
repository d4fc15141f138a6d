# @package _global_
# The shipped spotter, trained apart from the recognizer.
defaults:
  - override /model: spotter
  - override /data: scenes

lr: 3.0e-4
batch_size: 8
size: 320
synthetic: 0.2
alphabet: ${latin:}
cut_root: data/cut # where scripts/cut_pages.py wrote the receipts' words
scenes:
  - ${data_root}/scenes/totaltext-train
  - ${data_root}/scenes/ic15-train
  - ${data_root}/pages/funsd-train
  - ${cut_root}/sroie-train
  - ${cut_root}/wildreceipt-train

# @package _global_
# The shipped spotter: scenes, receipts and forms. First cut the receipts' lines into words with scripts/cut_pages.py.
defaults:
  - spotter

lr: 4.0e-4
synthetic: 0.2
alphabet: ${latin:}
cut_root: data/cut
scenes:
  - ${data_root}/scenes/totaltext-train
  - ${data_root}/scenes/ic15-train
  - ${data_root}/pages/funsd-train
  - ${cut_root}/sroie-train
  - ${cut_root}/wildreceipt-train

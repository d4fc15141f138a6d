# @package _global_
# The shipped recognizer.
defaults:
  - override /model: recognizer
  - override /data: words

lr: 6.0e-4
batch_size: 64
synthetic: 0.55
alphabet: ${latin:}
words:
  - ${data_root}/words/ic15-train
  - ${data_root}/words/ic13-borndigital-train
  - ${data_root}/words/iiit5k-train
  - ${data_root}/words/svt-train
  - ${data_root}/words/mlt-train
  - ${data_root}/words/markers-train
  - ${data_root}/words/chars74k-train
  - ${data_root}/words/czechplates-train
  - ${data_root}/words/czechplates-train # twice, since there are so few
pairs:
  - ${data_root}/pairs/textzoom-train
scenes:
  - ${data_root}/scenes/totaltext-train
  - ${data_root}/scenes/ic15-train
pages:
  - ${data_root}/pages/sroie-train
  - ${data_root}/pages/wildreceipt-train
  - ${data_root}/pages/funsd-train
omitted:
  sroie-train: [case]
  wildreceipt-train: [spaces, accents]
  mlt-train: [accents, punctuation]
  czechplates-train: [spaces, punctuation]
  markers-train: [spaces]
  ic15-train: [accents]
  totaltext-train: [accents]

model:
  init_args:
    share_accents: true

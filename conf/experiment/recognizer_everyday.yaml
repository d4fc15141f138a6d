# @package _global_
# The shipped recognizer: scene text, receipts, forms, codes and plates, in Europe's Latin scripts.
defaults:
  - recognizer

lr: 5.0e-4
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

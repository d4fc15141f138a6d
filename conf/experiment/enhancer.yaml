# @package _global_
# The shipped enhancer. Its prior comes from the shipped recognizer, frozen, so alpha has nothing to weigh.
defaults:
  - override /model: enhancer
  - override /data: pairs

architecture: whole
recognizer: fast
prior: ${recognizer}
student: false
alpha: 0.0
beta: 0.0
lr: 1.2e-3
batch_size: 32
pair_share: 0.15
synthetic: 0.8
pairs:
  - ${data_root}/pairs/textzoom-train
words:
  - ${data_root}/words/iiit5k-train
  - ${data_root}/words/ic13-borndigital-train
scenes:
  - ${data_root}/scenes/totaltext-train
pages:
  - ${data_root}/pages/sroie-train
  - ${data_root}/pages/wildreceipt-train
  - ${data_root}/pages/funsd-train

model:
  class_path: textsr.sr.whole_module.WholeEnhancerModule
  init_args:
    loss: {degrees: 0.0, relative: true, edges: 3.0, strokes: 6.0}
    hinted_share: 0.4
    optimisation: {weight_decay: 0.02}
data:
  class_path: textsr.data.damaged.DamagedData
  init_args:
    pages: ${pages}
    augment_pairs: true

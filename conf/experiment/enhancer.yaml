# @package _global_
# The shipped enhancer. Its prior comes from the shipped recognizer, frozen, so alpha has nothing to weigh.
defaults:
  - override /model: enhancer
  - override /data: pairs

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

model:
  init_args:
    loss: {degrees: 0.0, relative: true, edges: 3.0, strokes: 6.0}
    hinted_share: 0.7
    optimisation: {weight_decay: 0.02}
data:
  init_args:
    augment_pairs: true

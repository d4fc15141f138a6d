# @package _global_
# TATT as published. `recognizer` is where teacher and student start: the folder of a `crnn` run or of
# `textsr import-crnn` for the paper's CRNN.
defaults:
  - override /model: enhancer
  - override /data: pairs

architecture: paper
weights: null
recognizer: fast
prior: ${recognizer}
student: true
alpha: 1.0
beta: 0.1
lr: 1.0e-3
batch_size: 64
steps: 135500
time: null
pair_share: 1.0
synthetic: 0.0
pairs:
  - ${data_root}/pairs/textzoom-train
words: []
scenes: []

model:
  init_args:
    optimisation: {method: adam, warmup_steps: 0, decay_share: 0.0}
trainer:
  gradient_clip_val: 0.0025 # the authors' 0.25 on a loss 100 times as large

# @package _global_
# The shipped enhancer, tuned on your own `pairs=[FOLDER]`, or on `words=[FOLDER]` of sharp crops that it degrades.
defaults:
  - enhancer

pairs: []
words: []
scenes: []
pair_share: 0.5
synthetic: 0.2
lr: 5.0e-4
time: "00:00:20:00"

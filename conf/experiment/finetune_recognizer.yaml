# @package _global_
# The shipped recognizer, tuned on your own `words=[FOLDER]` or `scenes=[FOLDER]`.
defaults:
  - override /model: recognizer
  - override /data: words

words: []
scenes: []
pairs: []
alphabet: ${extended_alphabet:${weights},${words},${scenes},${resume}}
synthetic: 0.0
lr: 5.0e-4
batch_size: 24
time: "00:00:03:00"

model:
  init_args:
    optimisation: {warmup_steps: 10}
trainer:
  val_check_interval: 100

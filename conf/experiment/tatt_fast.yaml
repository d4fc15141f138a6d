# @package _global_
# TATT's loss and student with the `fast` network, short enough to sweep on a CPU.
defaults:
  - tatt

architecture: fast
batch_size: 8
steps: 500
lr: 3.0e-4
model:
  init_args:
    optimisation: {warmup_steps: 20, decay_share: 0.7}

# @package _global_
# TATT's network and loss, with an optimiser and a schedule that get somewhere in half an hour on a CPU.
defaults:
  - tatt

batch_size: 8
steps: 800
model:
  init_args:
    optimisation: {method: muon, warmup_steps: 20, decay_share: 0.8}
trainer:
  val_check_interval: 100

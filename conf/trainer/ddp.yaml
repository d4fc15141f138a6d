# Every GPU of one machine. `batch_size` is for each device; steps and the learning rate stay as given.
defaults:
  - gpu

devices: -1
strategy: ddp

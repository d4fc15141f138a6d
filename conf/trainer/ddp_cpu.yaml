# Two CPU processes, to try DDP without a GPU.
defaults:
  - default

accelerator: cpu
devices: 2
strategy: ddp

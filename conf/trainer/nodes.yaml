# Several machines, started by Slurm or torchrun.
defaults:
  - ddp

num_nodes: 2

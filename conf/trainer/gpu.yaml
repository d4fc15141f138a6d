# One GPU in mixed precision. Raise `batch_size` and `workers` with it.
defaults:
  - default

accelerator: gpu
precision: bf16-mixed

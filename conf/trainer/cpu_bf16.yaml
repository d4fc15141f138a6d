# A CPU with bfloat16 instructions (AVX-512 BF16 or AMX), in mixed precision. Any other emulates them, very slowly.
defaults:
  - default

accelerator: cpu
precision: bf16-mixed

# @package _global_
# The TSRN baseline: TATT without its text prior, deformation or consistency loss.
defaults:
  - tatt

prior: null
student: false
alpha: 0.0
beta: 0.0
model:
  init_args:
    loss: {degrees: 0.0}

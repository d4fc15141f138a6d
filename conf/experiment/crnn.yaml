# @package _global_
# The CRNN of TATT's text prior, from nothing, on the shipped recognizer's data.
defaults:
  - recognizer

architecture: paper
weights: null
alphabet: "0123456789abcdefghijklmnopqrstuvwxyz"
lr: 1.0e-3

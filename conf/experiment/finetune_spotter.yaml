# @package _global_
# The shipped spotter, tuned on your own `scenes=[FOLDER]`.
defaults:
  - spotter

scenes: ???
synthetic: 0.0
time: "00:00:20:00"

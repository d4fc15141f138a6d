# @package _global_
# Text Perceptron as published: one network that finds and reads. It needs the `paper` extra, and in practice a GPU.
defaults:
  - spotter
  - override /model: perceptron

weights: null
backbone: resnet50 # any of timm's with features at stride 4
pretrained: true # timm downloads its ImageNet weights
side_points: 7 # fiducial points along each long side
end_to_end: true # false: words are cut along their true outlines, as in the authors' release
lr: 1.0e-3
size: 512

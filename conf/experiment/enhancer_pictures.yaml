# @package _global_
# The `whole` enhancer's picture network, which restores the whole picture at its own size.
defaults:
  - enhancer

architecture: whole
weights: whole
pairs: [] # photographed halves differ in place and colour, as no picture and its double should
synthetic: 0.6
lr: 1.5e-3
batch_size: 12
pages:
  - ${data_root}/pages/sroie-train
  - ${data_root}/pages/wildreceipt-train
  - ${data_root}/pages/funsd-train

model:
  class_path: textsr.sr.picture_module.PictureModule
  init_args:
    loss: {strokes: 4.0}
data:
  class_path: textsr.data.damaged.DamagedData
  init_args:
    pages: ${pages}

# @package _global_
# The shipped enhancer with a second network, which restores the whole picture at its own size. It needs a GPU.
defaults:
  - enhancer

architecture: whole
pages:
  - ${data_root}/pages/sroie-train
  - ${data_root}/pages/wildreceipt-train
  - ${data_root}/pages/funsd-train

model:
  class_path: textsr.sr.whole_module.WholeEnhancerModule
  init_args:
    hinted_share: 0.4
data:
  class_path: textsr.data.damaged.DamagedData
  init_args:
    pages: ${pages}

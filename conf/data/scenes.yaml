class_path: textsr.data.scenes.SceneData
init_args:
  scenes: ${scenes}
  alphabet: ${alphabet}
  size: ${size}
  batch_size: ${batch_size}
  workers: ${workers}
  synthesis:
    share: ${synthetic}
    fonts: ${fonts}
    word_list: ${word_list}

class_path: textsr.data.scenes.SceneData
init_args:
  scenes: ${scenes}
  alphabet: ${text:${alphabet}}
  size: ${size}
  batch_size: ${batch_size}
  workers: ${workers}
  reuse: ${reuse}
  test: ${test}
  synthesis:
    share: ${synthetic}
    fonts: ${fonts}
    word_list: ${word_list}
    other_words: ${other_words}

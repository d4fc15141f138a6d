class_path: textsr.data.words.WordData
init_args:
  words: ${words}
  pairs: ${pairs}
  scenes: ${scenes}
  pages: ${pages}
  omitted: ${omitted}
  alphabet: ${text:${alphabet}}
  batch_size: ${batch_size}
  workers: ${workers}
  reuse: ${reuse}
  test: ${test}
  degradations: ${degradations}
  synthesis:
    share: ${synthetic}
    fonts: ${fonts}
    word_list: ${word_list}
    other_words: ${other_words}

class_path: textsr.data.pairs.PairData
init_args:
  pairs: ${pairs}
  words: ${words}
  scenes: ${scenes}
  pair_share: ${pair_share}
  batch_size: ${batch_size}
  workers: ${workers}
  reuse: ${reuse}
  test: ${test}
  degradations: ${degradations}
  synthesis:
    share: ${synthetic}
    fonts: ${fonts}
    word_list: ${word_list}

class_path: textsr.sr.module.EnhancerModule
init_args:
  network:
    class_path: textsr.weights.start.enhancer
    init_args:
      architecture: ${architecture}
      weights: ${weights}
      settings: ${settings}
      prior: ${prior}
  recognizer:
    class_path: textsr.weights.start.stored_recognizer
    init_args:
      weights: ${recognizer}
  student: ${student}
  loss:
    alpha: ${alpha}
    beta: ${beta}
  optimisation:
    lr: ${lr}

class_path: textsr.recognition.module.RecognizerModule
init_args:
  network:
    class_path: textsr.weights.start.recognizer
    init_args:
      architecture: ${architecture}
      weights: ${weights}
      settings: ${settings}
      alphabet: ${text:${alphabet}}
  optimisation:
    lr: ${lr}

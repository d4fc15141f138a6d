"""Finding words as outlines (Text Perceptron): network, labels, decoding and training."""

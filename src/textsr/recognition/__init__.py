"""Reading a flat crop: networks, CTC decoding and training."""

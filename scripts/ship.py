"""Make a run's weights the shipped ones: `python scripts/ship.py spotter|recognizer|enhancer RUN_FOLDER [key=value]`.

This also measures the ranges that 8-bit inference needs, on the training data of the experiment of the same name.
"""

import random
import sys
from itertools import islice
from pathlib import Path
from typing import cast

import torch

import textsr.weights
from textsr.int8 import measure_ranges
from textsr.layers import double
from textsr.recognition.network import Recognizer
from textsr.sr.prior import text_prior
from textsr.training.check import experiment_data
from textsr.weights.store import load, store

BATCHES = 8

role, folder, *overrides = sys.argv[1:]
network = load(role, folder)
torch.manual_seed(0)
data = experiment_data([f"experiment={role}", *overrides])
batches = islice(data.training_batches(random.Random(0)), BATCHES)
inputs = [(data.on_after_batch_transfer(batch, 0)[0],) for batch in batches]
if role == "enhancer":
    recognizer = cast(Recognizer, load("recognizer", "fast")).eval().requires_grad_(False)
    inputs = [(low, text_prior(recognizer, double(low))) for (low,) in inputs]
network.ranges = measure_ranges(network, inputs)
store(network, Path(textsr.weights.__file__).with_name("fast"))

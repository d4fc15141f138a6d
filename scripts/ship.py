"""Make a run's weights the shipped ones: `python scripts/ship.py spotter|recognizer|enhancer RUN_FOLDER [key=value]`.

`--keep SHARE` averages the run's weights with the shipped ones, from which it must have started.

This also measures the ranges that 8-bit inference needs, on the shipped model's training data.
"""

import argparse
import random
from itertools import islice
from pathlib import Path

import torch

import textsr.weights
from textsr.runtime.int8 import measure_ranges
from textsr.sr.whole import WholeEnhancer
from textsr.training.check import experiment_data
from textsr.weights.store import load, store

BATCHES = 8

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("role")
parser.add_argument("folder")
parser.add_argument("overrides", nargs="*")
parser.add_argument("--keep", type=float, default=0.0)
parser.add_argument("--output", type=Path, default=Path(textsr.weights.__file__).with_name("fast"))
arguments = parser.parse_intermixed_args()
role, overrides = arguments.role, arguments.overrides
network = load(role, arguments.folder)
if arguments.keep:
    shipped = load(role, "whole" if isinstance(network, WholeEnhancer) else "fast").state_dict()
    for name, tensor in network.state_dict().items():
        if tensor.is_floating_point():
            tensor.lerp_(shipped[name], arguments.keep)
if role != "enhancer" or isinstance(network, WholeEnhancer):  # in 8 bits, a word network's output is less legible
    torch.manual_seed(0)
    data = experiment_data([f"experiment={role}_{'pictures' if role == 'enhancer' else 'everyday'}", *overrides])
    batches = islice(data.training_batches(random.Random(0)), BATCHES)
    network.ranges = measure_ranges(network, (data.on_after_batch_transfer(batch, 0)[0] for batch in batches))
store(network, arguments.output)

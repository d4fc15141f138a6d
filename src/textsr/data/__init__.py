"""Labelled folders, synthetic text, degradations and the DataModules that mix them."""

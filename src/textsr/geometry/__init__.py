"""Outlines of words, and the thin-plate spline that flattens them."""

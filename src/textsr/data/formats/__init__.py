"""Annotation formats, as they are distributed."""

"""Varying training pictures, and spoiling them as a camera would."""

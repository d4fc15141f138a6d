"""Made-up text for training: what it says, and how it is drawn."""

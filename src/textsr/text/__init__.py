"""Text itself: alphabets, languages, lexicons and patterns."""

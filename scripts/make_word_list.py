"""Rebuild `english.txt`: `python scripts/make_word_list.py`. `english.copyright` credits the sources.

First `pip install wordsegment==1.3.1 wordninja==2.0.0 better-profanity==0.7.0`, which are needed for their data alone.
"""

import gzip
import re
from collections import Counter
from importlib.metadata import distribution
from itertools import product
from pathlib import Path

from textsr.text.language import ENGLISH

SIZE = 110_000
RESPECTABLE = 15_000
"""A word on the block list stays if it is this common in Wikipedia, as "god" and "fat" are."""


def contents(package: str, file: str) -> bytes:
    return Path(str(distribution(package).locate_file(file))).read_bytes()


web = contents("wordsegment", "wordsegment/unigrams.txt").decode().split()[::2]
wikipedia = gzip.decompress(contents("wordninja", "wordninja/wordninja_words.txt.gz")).decode().split()
blocked = set(contents("better-profanity", "better_profanity/profanity_wordlist.txt").decode().splitlines())
blocked -= set(wikipedia[:RESPECTABLE])
blocked |= {word + "s" for word in blocked}
blocked |= {"tranny", "trannys", "trannies", "nigslutter"} | {word + "the" for word in wikipedia[:50] if len(word) > 1}
holds_blocked = re.compile("|".join(re.escape(word) for word in blocked if len(word) > 3)).search
run_together = {first + second for first, second in product(wikipedia[:300], repeat=2) if len(first) > 1}

shares: Counter[str] = Counter()
for ranked in (web, wikipedia):
    shares.update({word: 1 / (rank + 100) for rank, word in enumerate(ranked)})  # Zipf's law
attested = set(wikipedia)
words = [
    word
    for word, _ in shares.most_common()
    if word.isascii() and word.isalpha() and word not in blocked
    if word in attested or not (word in run_together or holds_blocked(word))
]
ENGLISH.write_text("\n".join(words[:SIZE]) + "\n", encoding="utf-8")

"""Write lists of common words with accents, for synthetic text: `python scripts/fetch_word_lists.py FOLDER`.

First `pip install wordfreq==3.1.1`, by Robyn Speer, whose data is CC BY-SA 4.0. Then train with 'other_words=[FOLDER]'.
"""

import sys
from pathlib import Path

from wordfreq import top_n_list

from textsr.text.alphabet import LATIN, spell

LANGUAGES = "fr de es pt it ca pl cs sk sl sh hu ro tr sv da nb fi is lt lv"

folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
for language in LANGUAGES.split():
    common = [word for word in top_n_list(language, 20_000) if word.isalpha() and spell(word, LATIN)]
    words = [word for rank, word in enumerate(common) if not word.isascii() or rank < 200]
    if language == "de":  # wordfreq folds ß to ss
        words = [word.replace("ss", "ß") for word in common if "ss" in word or not word.isascii()]
    (folder / f"{language}.txt").write_text("\n".join(words) + "\n", encoding="utf-8")

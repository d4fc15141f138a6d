"""What a data check says about labels."""

from collections import Counter
from collections.abc import Sequence

from textsr.data.records import SceneRecord
from textsr.errors import InputError
from textsr.geometry.outline import from_annotation
from textsr.text.alphabet import spell

_MOST_NAMED = 20


def some(faults: Sequence[str]) -> str:
    """How many there are, and the first few."""
    return f"{len(faults)}: {'; '.join(faults[:_MOST_NAMED])}" if faults else "0"


def alphabet_findings(texts: Sequence[str], alphabet: str) -> dict[str, object]:
    outside = Counter(character for text in texts for character in text if spell(character, alphabet) is None)
    return {
        "characters outside the alphabet": some(
            [f"{character} x{count}" for character, count in outside.most_common()]
        ),
        "words left out for those, or for an empty label": sum(not spell(text, alphabet) for text in texts),
    }


def outline_findings(scenes: Sequence[SceneRecord]) -> dict[str, object]:
    broken = []
    words = [(scene, word) for scene in scenes for word in scene.instances if word.cared]
    for scene, word in words:
        try:
            from_annotation(word.polygon, word.text)
        except InputError:
            broken.append(f"{word.text!r} in {scene.image.name}")
    return {"training photos": len(scenes), "words in them": len(words), "broken outlines, ignored": some(broken)}

"""hOCR, the HTML form of OCR results."""

import re
from collections.abc import Iterable, Iterator
from html import escape
from itertools import groupby
from math import ceil, floor
from operator import itemgetter
from typing import Any

_HEAD = """<!DOCTYPE html>
<html xmlns="http://www.w3.org/1999/xhtml">
<head>
<meta charset="utf-8"/>
<title>textsr</title>
<meta name="ocr-system" content="textsr"/>
<meta name="ocr-capabilities" content="ocr_page ocr_par ocr_line ocrx_word"/>
</head>
<body>
"""
_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff]")


def hocr_document(pages: Iterable[dict[str, Any]]) -> Iterator[str]:
    """One document in pieces, as the results of `Page.to_dict` arrive."""
    yield _HEAD
    for page in pages:
        width, height = page["size"]
        name = (page["image"] or "").replace("\\", "\\\\").replace('"', '\\"')
        title = f'image "{name}"; bbox 0 0 {width} {height}; ppageno {page["page"] - 1}'
        blocks = (_block(list(words), width, height) for _, words in groupby(page["words"], itemgetter("block")))
        yield f'<div class="ocr_page" title="{_text(title)}">\n{"".join(blocks)}</div>\n'
    yield "</body>\n</html>\n"


def _block(words: list[dict[str, Any]], width: int, height: int) -> str:
    def box(some: list[dict[str, Any]]) -> str:
        x, y = zip(*(point for word in some for point in word["polygon"]), strict=True)
        left, top = max(floor(min(x)), 0), max(floor(min(y)), 0)
        return f"bbox {left} {top} {min(ceil(max(x)), width)} {min(ceil(max(y)), height)}"

    def line(some: list[dict[str, Any]]) -> str:
        spans = (
            f'<span class="ocrx_word" title="{box([word])}; x_wconf {100 * word["confidence"]:.0f}">'
            f"{_text(word['text'])}</span>"
            for word in some
        )
        return f'<span class="ocr_line" title="{box(some)}">{" ".join(spans)}</span>\n'

    lines = (line(list(some)) for _, some in groupby(words, itemgetter("line")))
    return f'<p class="ocr_par" title="{box(words)}">\n{"".join(lines)}</p>\n'


def _text(text: str) -> str:
    return escape(_NOT_XML.sub("\ufffd", text))

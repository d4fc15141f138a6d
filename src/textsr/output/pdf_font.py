"""A font for a PDF's invisible text: every character, of any script, is the same box."""

import io
from typing import Any

from textsr.runtime.sequences import chunks

ADVANCE, DESCENT = 0.5, 0.2
"""In ems."""
_NAME = "TextsrBlank"
_BOX = _, _BOTTOM, _RIGHT, _TOP = 0, round(-1000 * DESCENT), round(1000 * ADVANCE), round(1000 * (1 - DESCENT))
_CMAP = b"""/CIDInit /ProcSet findresource begin 12 dict begin begincmap
/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def
/CMapName /Adobe-Identity-UCS def /CMapType 2 def
1 begincodespacerange <0000> <FFFF> endcodespacerange
%bendcmap CMapName currentdict /CMap defineresource pop end end
"""


class BlankFont:
    """Characters get their codes as they come, and `finish` then says what each code means."""

    def __init__(self, document: Any) -> None:
        from pikepdf import Dictionary, Name

        self._document, self._codes = document, dict[str, int]()
        self.dictionary = document.make_indirect(Dictionary())
        self.name = Name(f"/{_NAME}{len(document.objects)}")  # a page may have one from an earlier run

    def encode(self, text: str) -> bytes:
        return b"<%b>" % b"".join(b"%04X" % self._codes.setdefault(c, len(self._codes) + 1) for c in text)

    def finish(self) -> None:
        from pikepdf import Dictionary, Name

        stream, name, program = self._document.make_stream, Name(f"/{_NAME}"), _program()
        descriptor = Dictionary(
            Type=Name.FontDescriptor, FontName=name, Flags=5, FontBBox=_BOX, ItalicAngle=0, StemV=80,
            Ascent=_TOP, CapHeight=_TOP, Descent=_BOTTOM, FontFile2=stream(program, Length1=len(program)),
        )  # fmt: skip
        glyphs = Dictionary(
            Type=Name.Font, Subtype=Name.CIDFontType2, BaseFont=name, DW=_RIGHT,
            CIDSystemInfo=Dictionary(Registry="Adobe", Ordering="Identity", Supplement=0),
            CIDToGIDMap=stream(b"\0\1" * (len(self._codes) + 1)),
            FontDescriptor=self._document.make_indirect(descriptor),
        )  # fmt: skip
        lines = [f"<{code:04X}> <{c.encode('utf-16-be', 'replace').hex()}>\n" for c, code in self._codes.items()]
        table = "".join(f"{len(some)} beginbfchar\n{''.join(some)}endbfchar\n" for some in chunks(lines, 100))
        font = self.dictionary
        font.Type, font.Subtype, font.BaseFont, font.Encoding = Name.Font, Name.Type0, name, Name("/Identity-H")
        font.DescendantFonts, font.ToUnicode = [self._document.make_indirect(glyphs)], stream(_CMAP % table.encode())


def _program() -> bytes:
    from fontTools.fontBuilder import FontBuilder
    from fontTools.pens.ttGlyphPen import TTGlyphPen

    pen = TTGlyphPen(None)
    pen.moveTo((0, _BOTTOM))
    for corner in ((0, _TOP), (_RIGHT, _TOP), (_RIGHT, _BOTTOM)):
        pen.lineTo(corner)
    pen.closePath()
    glyphs, font = dict.fromkeys((".notdef", "box"), pen.glyph()), FontBuilder(1000)
    font.setupGlyphOrder(list(glyphs))
    font.setupCharacterMap({})
    font.setupGlyf(glyphs)
    font.setupHorizontalMetrics(dict.fromkeys(glyphs, (_RIGHT, 0)))
    font.setupHorizontalHeader(ascent=_TOP, descent=_BOTTOM)
    font.setupNameTable({"familyName": _NAME, "styleName": "Regular"})
    font.setupPost()
    font.save(file := io.BytesIO())
    return file.getvalue()

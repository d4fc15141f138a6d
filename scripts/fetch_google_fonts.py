"""Fetch the Latin faces of Google Fonts, as Fontsource packs them: `python scripts/fetch_google_fonts.py FOLDER`.

`FOLDER/training` gets a regular and a bold face of most families, and `FOLDER/held-out` a few families that
only `benchmarks/hard_cases.py` may use.
"""

import io
import json
import os
import re
import sys
import tarfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.request import urlopen

from fontTools.ttLib import TTFont

HELD_OUT = "assistant blinker bree-serif catamaran domine gudea hepta-slab kreon mulish paytone-one sarabun"
ILLEGIBLE = re.compile(
    "^(noto|playwrite|flow|redacted|edu|bitcount|rubik-|blaka|material)|barcode|font$|ding|charted|highlight|keyboard"
    "|badeen|ballet|danfo|foldit|honk|nabla|qahiri|spice|tint|glaze|-ink$|-fun$|kablammo|plaster|monofett|coral|^oi$"
    "|matemasie|sixtyfour|erica|kenia|butcherman|sankofa|bytesized|bastarda|^major"
)
LARGE = {"japanese", "korean", "chinese-simplified", "chinese-traditional", "chinese-hongkong"}


def package(name: str) -> tarfile.TarFile:
    registry = os.environ.get("NPM_CONFIG_REGISTRY", "https://registry.npmjs.org")
    with urlopen(f"{registry}/{name}") as answer, urlopen(json.load(answer)["dist"]["tarball"]) as download:
        return tarfile.open(fileobj=io.BytesIO(download.read()))


def fetch(family: dict) -> None:
    name, style = family["id"], "normal" if "normal" in family["styles"] else "italic"
    folder = Path(sys.argv[1], "held-out" if name in HELD_OUT.split() else "training")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        archive = package(f"@fontsource%2f{name}/latest")
        for weight in {min(family["weights"], key=lambda weight: abs(weight - wanted)) for wanted in (400, 750)}:
            font = TTFont(archive.extractfile(f"package/files/{name}-latin-{weight}-{style}.woff"))
            font.flavor = None
            font.save(folder / f"{name}-{weight}.ttf")
    except (OSError, KeyError) as error:  # Fontsource lacks a few
        print(f"{name}: left out ({error})", file=sys.stderr)


listed = json.load(package("google-font-metadata/6.0.8").extractfile("package/data/google-fonts-v1.json")).values()
latin = [family for family in listed if "latin" in family["subsets"] and not LARGE & set(family["subsets"])]
with ThreadPoolExecutor(6) as pool:
    list(pool.map(fetch, [family for family in latin if not ILLEGIBLE.search(family["id"])]))

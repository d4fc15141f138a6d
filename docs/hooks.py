"""Makes a site of pages that are written to be read in the repository. `mkdocs.yml` names this file."""

import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

DOCS = Path(__file__).resolve().parent


def on_files(files: Files, config: MkDocsConfig) -> Files:
    """The README is the first page."""
    readme = (DOCS.parent / "README.md").read_text(encoding="utf-8")
    content = re.sub(r"\]\((?!\w+:|#)", "](../", readme).replace("](../docs/", "](")
    files.append(File.generated(config, "index.md", content=content))
    return files


def on_page_markdown(markdown: str, **_: object) -> str:
    """A link to another of the repository's files becomes its path. A broken one stays, and fails the build."""

    def named(link: re.Match[str]) -> str:
        label, path = link.groups()
        if not (DOCS.parent / path).exists():
            return link[0]
        return label if path in label else f"{label} (`{path}`)"

    return re.sub(r"\[([^\]]+)\]\(\.\./([^)]+)\)", named, markdown)

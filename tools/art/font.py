"""Cutting M PLUS 1 down to the characters that we use, and those that players' names are likely to."""

from pathlib import Path

from fontTools import subset

LATIN = [*range(0x20, 0x7F), *range(0xA0, 0x180)]
KANA = range(0x3041, 0x30FF)


def write_font(source: Path, target: Path, project: Path) -> None:
    texts = [*project.glob("sim3d/**/*.py"), *project.glob("cardgames/**/*.py"), *project.glob("models/*.toml")]
    used = {ord(character) for text in texts for character in text.read_text(encoding="utf-8")}
    options = subset.Options(layout_features=[], name_IDs=["*"], notdef_outline=True)
    font = subset.load_font(str(source), options)
    subsetter = subset.Subsetter(options)
    subsetter.populate(unicodes=sorted({*LATIN, *KANA, *used}))
    subsetter.subset(font)
    subset.save_font(font, str(target), options)

"""Users' names as literal text, in whichever of the system's fonts has their letters."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import cache
from itertools import chain
from typing import Any

from matplotlib import font_manager, rcParams
from matplotlib.figure import Figure
from matplotlib.text import Text


def literal(text: str) -> dict[str, Any]:
    """The properties under which `text` is drawn as typed, whatever $, _, \\ or script it holds."""
    usual = font_manager.findfont(font_manager.FontProperties())
    missing = sorted(c for c in set(text) if not c.isascii() and not _has(usual, c))
    families = dict.fromkeys([*rcParams["font.family"], *filter(None, map(_family_with, missing))])
    return {"parse_math": False, "usetex": False, "fontfamily": [*families]}


def _has(path: str, letter: str) -> bool:
    with suppress(OSError, RuntimeError):  # a damaged font, or one of coloured bitmaps
        font = font_manager.get_font(path)
        return font.scalable and bool(font.get_char_index(ord(letter)))
    return False


@cache
def _family_with(letter: str) -> str | None:
    manager = font_manager.fontManager
    known = sorted(
        manager.ttflist, key=lambda f: (f.style != "normal", "Sans" not in f.name, f.name)
    )
    # Matplotlib's list of fonts is made once, so it lacks any that were installed later.
    paths = chain((font.fname for font in known), _system_fonts())
    for path in (path for path in paths if "lastresort" not in path.lower() and _has(path, letter)):
        if all(font.fname != path for font in manager.ttflist):
            manager.addfont(path)
        return next(font.name for font in manager.ttflist if font.fname == path)
    return None


@cache
def _system_fonts() -> list[str]:
    paths = font_manager.findSystemFonts()
    return sorted(
        paths, key=lambda path: (bool(re.search("(?i)bold|italic|light|black|thin", path)), path)
    )


def uses_other_fonts(figure: Figure) -> bool:
    usual = len(rcParams["font.family"])
    return any(len(text.get_fontfamily()) > usual for text in figure.findobj(Text))

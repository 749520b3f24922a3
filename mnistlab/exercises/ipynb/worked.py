"""Finding the worked lessons, and the one that a number or a name stands for."""

import re
from pathlib import Path

from mnistlab.errors import SettingError


def lessons() -> dict[str, Path]:
    """The worked notebooks by name: inside an installed package, or beside it in a checkout."""
    package = Path(__file__).parents[2]
    folder = (
        package / "notebooks" if (package / "notebooks").is_dir() else package.parent / "notebooks"
    )
    return {path.stem: path for path in sorted(folder.glob("[0-9][0-9]*_*.ipynb"))}


def match_lesson(wanted: str, names: list[str]) -> str:
    """The one name that `wanted` stands for: a lesson's number, its title, or both."""
    stem = wanted.removesuffix(".ipynb")
    matches = [name for name in names if name == stem]
    start = re.sub(r"^\d(?!\d)", r"0\g<0>", stem)  # 2 is 02, and 2b is 02b.
    start += "" if "_" in start else "_"
    matches = matches or [name for name in names if name.startswith(start)]
    matches = matches or [name for name in names if name.partition("_")[2] == stem]
    if len(matches) != 1:
        raise SettingError(f"There is no lesson {wanted!r}. Choose from: {', '.join(names)}.")
    return matches[0]

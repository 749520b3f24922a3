"""What a kernel can tell of the program in which its notebook is open."""

import sys

from IPython.core.getipython import get_ipython


def in_colab() -> bool:
    """Whether this is a kernel of Google Colab, which loads its own package at the start."""
    return "google.colab" in sys.modules


def in_an_editor() -> bool:
    """Whether a person ran this cell. A program that executes notebooks offers no keyboard."""
    request = getattr(get_ipython(), "parent_header", {})
    return bool(request.get("content", {}).get("allow_stdin"))


def run_above() -> str:
    """The menu item that runs every cell above the selected one."""
    return "Runtime > Run before" if in_colab() else "Run > Run All Above Selected Cell"

"""Sphinx's settings."""

import re
from importlib.resources import files
from itertools import groupby
from textwrap import indent
from typing import Any

from docutils import nodes
from latex2mathml.converter import convert

project = html_title = "mnistlab"
extensions = ["myst_nb", "sphinx.ext.autodoc"]

myst_enable_extensions = ["attrs_inline", "dollarmath"]
myst_dmath_double_inline = True
myst_heading_anchors = 4
nb_execution_mode = "off"  # The stored outputs are the ones that nbval checks.
nb_code_prompt_show, nb_code_prompt_hide = "Show a solution", "Hide the solution"
nb_render_markdown_format = "gfm"
nb_render_image_options = {"alt": "The picture that the code above draws"}
smartquotes = False  # It would turn the two hyphens of a flag into a dash.

default_role = "code"
autodoc_member_order = "bysource"
autodoc_typehints = "none"
autodoc_preserve_defaults = True
toc_object_entries_show_parents = "hide"

html_theme, html_favicon = "furo", "static/icon.svg"
html_math_renderer = "mathml"
# ziamath brings STIX Two Math. Without such a font, a root sign does not grow to cover a fraction.
html_static_path = ["static", str(files("ziamath") / "fonts" / "STIXTwoMath-Regular.ttf")]
html_css_files, html_js_files = ["site.css"], ["site.js"]
html_copy_source = html_show_copyright = False


# latex2mathml sets `a \log u` as "alogu".
_FUNCTION = re.compile(r"(</m[in]>)?(<mi>(?:log|ln|exp|tanh)</mi>)(?=((?:<mrow>)?<m[infs])?)")


def _with_spaces(function: re.Match[str]) -> str:
    before, name, after = function.groups()
    space = '<mspace width="0.17em"></mspace>'
    return f"{before + space if before else ''}{name}{space if after else ''}"


def _write_mathml(writer: Any, node: nodes.Element) -> None:
    """Browsers draw MathML themselves, so a page needs no script or font from another host."""
    if isinstance(node, nodes.math_block):
        mathml = f'<div class="math-wrapper">{convert(node.astext(), display="block")}</div>'
    else:
        mathml = convert(node.astext())
    writer.body.append(_FUNCTION.sub(_with_spaces, mathml))
    raise nodes.SkipNode


def _mark_blocks(*arguments: Any) -> None:
    """A paragraph of a docstring that does not end as a sentence is a formula or an example."""
    lines, paragraphs = arguments[-1], []
    for is_prose, run in groupby("\n".join(lines).strip("\n").split("\n\n"), _is_prose):
        text = "\n\n".join(run)
        paragraphs.append(text if is_prose else f"::\n\n{indent(text, '    ')}")
    lines[:] = ["", *"\n\n".join(paragraphs).split("\n"), ""] if any(lines) else []


def _is_prose(paragraph: str) -> bool:
    return paragraph.endswith((".", ":")) and not paragraph.startswith(" ")


def setup(app: Any) -> None:
    app.add_html_math_renderer("mathml", (_write_mathml, None), (_write_mathml, None))
    app.connect("autodoc-process-docstring", _mark_blocks)

"""The docs' examples run, their links lead somewhere, and they cover the whole interface."""

import os
import re
import tomllib
from pathlib import Path

import click
import pytest

import mnistlab as ml
from mnistlab.cli import main
from tests.support import python
from tools.pictures import hairline_seven

ROOT = Path(__file__).parent.parent
PAGES = ["README.md", *sorted(f"docs/{path.name}" for path in ROOT.glob("docs/*.md"))]


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", text_of(page), flags=re.DOTALL | re.MULTILINE)


def runnable_code(page):
    # PyTorch is too large for the default tests. The tests marked `peers` run its example.
    return "\n".join(example for example in examples(page) if "import torch" not in example)


# What an example may take from the lesson that it is to be pasted into.
CONTEXT = {
    "docs/teaching.md": "import numpy as np\nfrom mnistlab.nn import softmax\n",
    "docs/sharing.md": "import mnistlab as ml\nlayers = ml.MLP([784, 16, 10])\n",
}


# The examples in exercises.md are parts of a course, and the grading tests run them in one.
@pytest.mark.parametrize("page", [p for p in PAGES if examples(p) and p != "docs/exercises.md"])
def test_the_examples_of_a_page_run_in_order(page, tmp_path):
    hairline_seven(300).save(tmp_path / "seven.png")
    code = CONTEXT.get(page, "") + runnable_code(page)
    result = python(code, cwd=tmp_path, env=os.environ | {"MPLBACKEND": "agg"})
    assert (result.returncode, result.stderr if result.returncode else "") == (0, "")


def anchors(path):
    """The names that GitHub gives to a page's headings."""
    prose = re.sub(r"^```.*?^```", "", text_of(path), flags=re.DOTALL | re.MULTILINE)
    headings = re.findall(r"^#+ (.*)", prose, flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for link in re.findall(r'(?:\]\(|src="|srcset=")(?!https?:)([^)"]+)', text_of(page)):
        file, _, anchor = link.partition("#")
        target = (ROOT / page).parent / file if file else ROOT / page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_every_public_name_is_documented():
    words = set(re.findall(r"\w+", " ".join(re.findall(r"`[^`\n]+`", text_of("docs/api.md")))))
    assert {*ml.__all__, *ml.plots.__all__} - words == set()


@pytest.mark.parametrize("name", main.commands)
def test_every_flag_is_documented_with_its_own_command(name):
    shared, *sections = text_of("docs/commands.md").split("\n## ")
    [own] = [text for text in sections if name in re.findall(r"\w+", text.splitlines()[0])]
    group = main.commands[name]
    options = [p for c in [group, *getattr(group, "commands", {}).values()] for p in c.params]
    flags = {f for p in options if isinstance(p, click.Option) for f in p.opts + p.secondary_opts}
    assert flags - set(re.findall(r"--[\w-]+", shared + own)) == set()


@pytest.mark.parametrize("file", ["environment.yml", "environment-gpu.yml"])
def test_the_conda_environments_have_every_dependency(file):
    text = text_of(file).replace("matplotlib-base", "matplotlib").replace("python-isal", "isal")
    text = text.replace("pure_eval", "pure-eval")
    wanted = tomllib.loads(text_of("pyproject.toml"))["project"]["dependencies"]
    assert [it for it in wanted if f"- {it.partition(';')[0]}\n" not in text] == []

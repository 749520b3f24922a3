"""The front page: what this is, a network to draw for, and the three ways in."""

import json
from pathlib import Path

import jinja2

import mnistlab as ml
from mnistlab.keepsakes.page import for_the_script
from mnistlab.widgets.base import joined_script
from mnistlab.workbook.ways import WAYS
from tools.fetching import kept
from tools.lite.site import address_of
from tools.styles import with_other_styles

_HERE = Path(__file__).parent


def front_page() -> str:
    """The page, as Markdown."""
    template = jinja2.Template((_HERE / "front.md").read_text("utf-8"), autoescape=True)
    links = [address_of(way.lessons[0] if way.lessons else "00_start_here") for way in WAYS]
    return template.render(ways=zip(WAYS, links, strict=True))


def front_script() -> str:
    """The pad's script, with its network inside it."""
    model = ml.MLP.load(kept("front-network", _train, Path(__file__)) / "model.safetensors")
    stored = json.dumps(for_the_script(model, model.class_names, None))
    return f"const stored = {stored};\n{joined_script(_HERE / 'front.js')}"


def _train(folder: Path) -> None:
    """Small, so that the page loads at once, and taught on distorted digits, as a mouse draws."""
    model = ml.MLP([784, 128, 64, 10])
    ml.train(model, with_other_styles(ml.load().train), epochs=12, augment=ml.Distortion())
    model.save(folder / "model.safetensors")

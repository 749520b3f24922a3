"""One HTML file that holds a network, a pad to draw on, and its maker's code."""

import keyword
import re
from base64 import b64encode
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from mnistlab._files import PathLike
from mnistlab.data import Dataset, bundled
from mnistlab.exercises import learner
from mnistlab.exercises.definition import names_in
from mnistlab.keepsakes.network import pairs_of, plain_network
from mnistlab.keepsakes.own_work import own_answer, reference_answer
from mnistlab.keepsakes.program import called_by_the_program, usual_lesson
from mnistlab.keepsakes.seal import destination, saved, write_sealed
from mnistlab.nn import MLP
from mnistlab.nn.inputs import rows_for
from mnistlab.training import Evaluation, evaluate
from mnistlab.widgets.base import joined_script

_STATIC = Path(__file__).parent / "static"
_TEMPLATES = jinja2.Environment(loader=jinja2.PackageLoader("mnistlab.keepsakes"), autoescape=True)
_DIGITS = tuple("0123456789")
_MOST_EXAMPLES = 10
# A path in a comment or a constant would tell everyone the learner's user name.
_HOME = r"(\b[A-Z]:)?[\\/]+(home|Users)[\\/]+[^\\/\s'\"]+"
_TOKEN = re.compile(
    r"(?P<comment>#.*)"
    r"|(?P<string>\"\"\"[\s\S]*?\"\"\"|'''[\s\S]*?'''|\"(\\.|[^\"\n])*\"|'(\\.|[^'\n])*')"
    rf"|(?P<keyword>\b({'|'.join(keyword.kwlist)})\b)"
    r"|(?P<name>(?<=def )\w+)"
    r"|\w+|\s+|."
)


def save_page(
    network: Any,
    path: PathLike,
    *,
    class_names: Sequence[str] = (),
    test: Dataset | None = None,
    title: str = "",
) -> None:
    """Write a web page on which anyone can draw for your network, with no internet.

    `network` is an MLP, or a list of (weights, bias) pairs with ReLU between them, for 784 inputs
    from 0 to 1. The page gives its score on `test`, and shows one image of each class from it.
    Without `test`, a network for the ten digits is scored on MNIST's test images.
    """
    path = destination(path, ".html")
    model = plain_network(network, class_names)
    on_mnist = test is None and model.class_names == _DIGITS
    if on_mnist:
        files = bundled.mnist_file("test-images"), bundled.mnist_file("test-labels")
        test = Dataset.from_idx(*files)
    exam = None if test is None else evaluate(model, test)
    names = exam.class_names if exam else model.class_names

    text = _TEMPLATES.get_template("page.html").render(
        title=str(title) or "A neural network of my own",
        model=model,
        exam=exam,
        credit=bundled.CREDIT if on_mnist else "",
        network=for_the_script(model, names, exam),
        answers={name: _coloured(text) for name, text in _own_code().items()},
        style=(_STATIC / "page.css").read_text("utf-8"),
        script=joined_script(_STATIC / "page.js"),
    )
    target = write_sealed(path, f"{text}\n")
    score = f" It scores ≈ {exam.accuracy:.1%}." if exam else ""
    print(f"{saved(target, path)}{score} Open it in a browser, or send it to a friend.")


def for_the_script(model: MLP, names: Sequence[str], exam: Evaluation | None) -> dict[str, Any]:
    """A network as network.js unpacks it, with an example of each class from the exam."""

    def packed(values: np.ndarray, dtype: str = "<f4") -> str:
        return b64encode(values.astype(dtype).tobytes()).decode()

    examples = []
    if exam:
        # The first of each class, whether or not the network reads it rightly.
        labels, firsts = np.unique(exam.data.labels, return_index=True)
        rows = rows_for(model, exam.data, warn=False)[firsts[:_MOST_EXAMPLES]]
        rows = rows if rows.dtype == np.uint8 else np.round(255 * rows.clip(0, 1))
        pairs = zip(labels, rows, strict=False)
        examples = [{"name": names[label], "pixels": packed(row, "u1")} for label, row in pairs]
    return {
        "names": names,
        "isDigits": names == _DIGITS,
        "activation": model.activation,
        "mean": packed(model.input_mean),
        "layers": [{"weights": packed(w), "bias": packed(b)} for w, b in pairs_of(model)],
        "examples": examples,
    }


def _own_code() -> dict[str, str]:
    """The learner's answers in this lesson, and the earlier ones of theirs that it builds on."""
    lesson, texts = usual_lesson(), dict[str, str]()
    tried, written = set[str](), set[str]()

    def add(names: Iterable[str]) -> None:
        for name in (name for name in names if name not in tried):
            tried.add(name)
            answer = own_answer(name)
            add((answer or reference_answer(name)).builds_on)
            if answer:
                own = [it.source for it in answer.statements if not answer.is_supplied(it)]
                texts[name] = _without_home("\n\n".join(it for it in own if it not in written))
                written.update(own)

    add(name for name in names_in(lesson) if name in learner.latest)
    add(called_by_the_program(lesson))
    return texts


def _without_home(text: str) -> str:
    home = Path.home()
    return re.sub(_HOME, "~", text.replace(str(home), "~") if len(home.parts) > 2 else text)


def _coloured(source: str) -> list[tuple[str | None, str]]:
    """The text in pieces, each with the kind that gives it its colour, or None."""
    return [(token.lastgroup, token[0]) for token in _TOKEN.finditer(source)]

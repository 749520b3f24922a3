"""`mnistlab doctor`: try each part of mnistlab on this computer."""

import importlib
import platform
from collections.abc import Callable
from importlib import metadata

import click

import mnistlab as ml
from mnistlab.backend import get_backend
from mnistlab.cli import shared
from mnistlab.errors import MnistlabError

_LIBRARIES = ("numpy", "matplotlib", "jupyterlab", "ipykernel", "ipywidgets", "anywidget")


def _libraries() -> str:
    for name in _LIBRARIES:
        importlib.import_module(name)
    return ", ".join(f"{name} {metadata.version(name)}" for name in _LIBRARIES)


def _training() -> str:
    data = ml.load()  # Unpacking it verifies the archives' own checksums.
    model = ml.MLP([784, 64, 10], backend="auto")
    history = ml.train(model, data.train, epochs=1)
    accuracy = ml.evaluate(model, data.test).accuracy
    if accuracy < 0.9:
        raise MnistlabError(f"A small network reached only {accuracy:.1%}, so the sums are wrong.")
    return f"a small network read {accuracy:.1%} of MNIST after {history.seconds:.1f} s"


def _lessons() -> str:
    from mnistlab.exercises.ipynb.worked import lessons
    from mnistlab.workbook.copies import student_copy

    if not (copies := [student_copy(path) for path in lessons().values()]):
        raise MnistlabError("The lessons are missing.")
    return f"{len(copies)} notebooks"


def _cache() -> str:
    from mnistlab.sources.downloads import cache_folders, first_writable

    return str(first_writable(cache_folders()))


def _backend() -> str:
    backend = get_backend("auto")
    return f"{backend.name}. {backend.reason}".strip()


_CHECKS: dict[str, Callable[[], str]] = {
    "system": lambda: f"Python {platform.python_version()} on {platform.platform()}",
    "libraries": _libraries,
    "backend": _backend,
    "training": _training,
    "lessons": _lessons,
    "cache": _cache,
}


@click.command()
@shared.json_option
def doctor(as_json: bool) -> None:
    """Check that mnistlab works on this computer."""
    checks = {}
    for name, check in _CHECKS.items():
        try:
            checks[name] = {"ok": True, "detail": check()}
        except Exception as error:  # Whatever is broken, the other checks are still of use.
            checks[name] = {"ok": False, "detail": f"{error} Reinstalling mnistlab may help."}
    healthy = all(check["ok"] for check in checks.values())
    lines = [
        f"{'ok' if c['ok'] else 'FAILED':<7}{name:<11}{c['detail']}" for name, c in checks.items()
    ]
    shared.report(as_json, {"ok": healthy, "checks": checks}, "\n".join(lines))
    if not healthy:
        raise SystemExit(1)

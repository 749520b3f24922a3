"""Options and ways of reporting that the commands have in common."""

import json
import math
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import numpy as np

from mnistlab._files import as_path, put_in_place, scratch_beside
from mnistlab._folders import keep_both, try_writing_in
from mnistlab.backend import BACKENDS
from mnistlab.data import Splits
from mnistlab.errors import FileError
from mnistlab.sources.loader import planning, read_plan

if TYPE_CHECKING:
    from mnistlab.workbook.colab import Origin

_SHADES = " .:-=+*#%@"  # Plain ASCII, which every console can show.

json_option = click.option("--json", "as_json", is_flag=True, help="Report as JSON.")
force_option = click.option("--force", is_flag=True, help="Replace what is already there.")
backend_option = click.option(
    "--backend", type=click.Choice(BACKENDS), default="auto", help="auto uses a GPU if it can."
)


def colab_options(command: Callable[..., None]) -> Callable[..., None]:
    """The options that ask for copies for Colab. `colab_origin` reads them."""
    origin = click.option(
        "--install-from", metavar="URL|WHEEL", help="Where copies for Colab get mnistlab."
    )
    front_end = click.option(
        "--for", "front_end", type=click.Choice(["jupyter", "colab"]), help="Where they will run."
    )
    return front_end(origin(command))


def colab_origin(front_end: str | None, install_from: str | None) -> "Origin | None":
    """Where the copies are to install mnistlab from, or None if they are not for Colab."""
    if (front_end == "colab") != (install_from is not None):
        raise click.UsageError("--for colab and --install-from go together: give both, or neither.")
    if install_from is None:
        return None
    from mnistlab.workbook.colab import Origin

    return Origin.of(install_from)


def loading_options(command: Callable[..., None]) -> Callable[..., None]:
    """The options of `load`."""
    for option in (
        click.option(
            "--pixel-range", type=float, nargs=2, metavar="LOW HIGH", help="What become 0 and 1."
        ),
        click.option("--prepare", is_flag=True, help="Make each image a 28 x 28 digit."),
        click.option(
            "--label-column", type=click.Choice(["first", "last"]), help="Of a CSV or a path."
        ),
        click.option("--select", default="", help="Only files whose paths contain this text."),
    ):
        command = option(command)
    return command


def load_data(
    source: str, prepare: bool = False, prepare_pictures: bool = False, **loading: Any
) -> Splits:
    """Load a dataset, and tell the user what was decided about its files."""
    with planning(source, **loading) as plan:
        data = read_plan(plan, prepare, prepare_pictures)
    note(data.plan_summary)
    return data


def report(as_json: bool, facts: Any, text: str) -> None:
    """Print a command's result, for a program or for a person."""
    click.echo(json.dumps(facts, indent=2) if as_json else text)


def note(text: str) -> None:
    """Tell the user something that is not the result."""
    click.echo(text, err=True)


def claim(target: str, force: bool, *, folder: bool = False) -> Path:
    """Make sure that `target` can be written, before any long work is done for it."""
    path = as_path(target)
    if os.path.exists(path):
        if path.is_dir() != folder:
            kind = "not a folder" if folder else "a folder"
            raise FileError(f"{path} is {kind}. Choose another name.")
        if not force and (not folder or any(path.iterdir())):
            raise FileError(f"{path} exists already. Choose another name, or pass --force.")
    try:
        try_writing_in(path.resolve().parent)
    except OSError as error:
        raise FileError(f"Cannot write in the folder {path.parent}: {error.strerror}.") from None
    return path


@dataclass
class Publication(os.PathLike[str]):
    """Stands for the path `scratch`. After the block, `path` is where the result is."""

    scratch: Path
    path: Path

    def __fspath__(self) -> str:
        return str(self.scratch)


@contextmanager
def publishing(path: Path, force: bool) -> Iterator[Publication]:
    """Yield a scratch path to write a file or folder at, and then give that the name `path`.

    Long work leaves time for something else to take the name. Without `force`, both are kept.
    Only the writing belongs in the block: a scratch path left idle for an hour may be swept away.

        with publishing(path, force) as result:
            model.save(result)
        print(result.path)
    """
    with scratch_beside(path) as scratch:
        # It has the name of the target, since writers choose their compression by the suffix.
        scratch.mkdir()
        result = Publication(scratch / path.name, path)
        yield result
        if force and not result.scratch.is_dir():
            put_in_place(result.scratch, path)
        else:
            result.path = keep_both(result.scratch, path)
    if result.path != path:
        note(f"{path} appeared meanwhile and has been kept, so this one is {result.path}.")


def draw(image: np.ndarray) -> str:
    """An image in characters: two for each pixel, so that it comes out square."""
    step = math.ceil(max(image.shape) / 64)
    values = np.nan_to_num(image[::step, ::step].astype(np.float64), posinf=0, neginf=0) / 2
    low, high = min(values.min(), 0), values.max()
    levels = np.round((values - low) / ((high - low) or 1) * (len(_SHADES) - 1)).astype(int)
    edge = f"+{'--' * levels.shape[1]}+"
    rows = [f"|{''.join(_SHADES[level] * 2 for level in row)}|" for row in levels]
    return "\n".join([edge, *rows, edge])

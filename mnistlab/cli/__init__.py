"""The `mnistlab` command. Results go to standard output; progress and errors to standard error."""

import io
import sys
import warnings
from typing import Any

import click

import mnistlab
from mnistlab._limits import enough_memory
from mnistlab.cli.convert import convert
from mnistlab.cli.course import course
from mnistlab.cli.doctor import doctor
from mnistlab.cli.fetch import fetch
from mnistlab.cli.inspect import inspect
from mnistlab.cli.lab import lab
from mnistlab.cli.predict import predict
from mnistlab.cli.progress import progress
from mnistlab.cli.train import evaluate, train


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        # An old console cannot show every letter of a file name, and that must not be a crash.
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            with warnings.catch_warnings(), enough_memory("this command"):
                warnings.showwarning = _show_warning
                return super().invoke(context)
        except mnistlab.MnistlabError as error:
            raise click.ClickException(str(error)) from None


def _show_warning(message: Warning | str, *details: Any, **more_details: Any) -> None:
    click.echo(f"Warning: {message}", err=True)


@click.group(
    cls=_Commands,
    commands=[lab, progress, train, evaluate, predict, inspect, convert, fetch, doctor, course],
)
@click.version_option(mnistlab.__version__, prog_name="mnistlab")
def main() -> None:
    """From the first byte of an MNIST file to a network that reads your handwriting.

    Start with: mnistlab lab
    """

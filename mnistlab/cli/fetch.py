"""`mnistlab fetch`: download datasets now, to use them offline later."""

import click

from mnistlab._files import as_path
from mnistlab.cli import shared
from mnistlab.data import bundled
from mnistlab.sources.catalogue import CATALOGUE


@click.command(epilog=f"Names: {', '.join(CATALOGUE)}.")
@click.argument(
    "names", metavar="NAME...", nargs=-1, required=True, type=click.Choice([*CATALOGUE, "all"])
)
@click.option("--to", "folder", metavar="FOLDER", help="A cache to fill, such as a USB stick.")
@shared.json_option
def fetch(names: tuple[str, ...], folder: str | None, as_json: bool) -> None:
    """Download datasets, or `all`, for use offline."""
    from mnistlab.sources import downloads

    facts, lines = {}, []
    for name in CATALOGUE if "all" in names else names:
        published = CATALOGUE[name]
        paths = downloads.fetch(published, as_path(folder) if folder else None)
        place = paths[0].parent if paths else bundled.FOLDER
        facts[name] = {"folder": str(place), "credit": published.credit}
        lines.append(f"{name} is in {place}\n  {published.credit}")
    if folder:
        lines.append(f"To use it, set the environment variable MNISTLAB_CACHE to {folder}.")
    shared.report(as_json, facts, "\n".join(lines))

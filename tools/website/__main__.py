"""Build the website. Run `python -m tools.website [FOLDER]`."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import click

from tools.fetching import ROOT, run
from tools.lite import site as lab
from tools.website.front import front_script
from tools.website.links import broken_links
from tools.website.pages import write_pages

_MARK = ".buildinfo"  # Sphinx leaves this in every site that it builds.


@click.command()
@click.argument("folder", type=click.Path(path_type=Path), default="build/website")
@click.option(
    "--course",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Build only a lab, which holds what this course has released.",
)
def main(folder: Path, course: Path | None) -> None:
    """Build the website in FOLDER, and fail on any warning or broken link."""
    if folder.exists() and not (folder / _MARK).exists() and any(folder.iterdir()):
        raise click.ClickException(f"{folder} holds something else. Name an empty folder.")
    with tempfile.TemporaryDirectory() as scratch:
        site = Path(scratch, "site")
        if course:
            lab.write_lab(site, course)
            (site / _MARK).touch()
        else:
            _write_site(site, Path(scratch))
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(site, folder)
    click.echo(f"To see it, run: python -m http.server --bind 127.0.0.1 --directory {folder}")


def _write_site(site: Path, scratch: Path) -> None:
    write_pages(pages := scratch / "pages")
    options = ["--quiet", "--fail-on-warning", "--conf-dir", str(Path(__file__).parent)]
    options += ["--doctree-dir", str(scratch / "trees")]
    if subprocess.run([sys.executable, "-m", "sphinx", *options, pages, site]).returncode:
        raise click.ClickException("Sphinx could not build the site cleanly.")
    (site / "_static" / "front.js").write_text(front_script(), "utf-8")
    run("uv", "build", "--no-create-gitignore", "--out-dir", site / "downloads", ROOT)
    lab.write_lab(site / lab.FOLDER)
    if faults := broken_links(site):
        raise click.ClickException("\n".join(["These links are broken:", *faults]))


if __name__ == "__main__":
    main()

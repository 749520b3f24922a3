"""Opening the zip in which the browser's lab saves a learner's work."""

import os
import time
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from mnistlab._files import open_file, replacing
from mnistlab._limits import limits
from mnistlab.errors import DataError


def unpack(archive: Path, folder: Path) -> None:
    """Make `folder`, which must be new, from the archive. It appears whole, or not at all."""
    try:
        with open_file(archive) as file, zipfile.ZipFile(file) as content:
            members = [it for it in content.infolist() if not it.filename.startswith("__MACOSX/")]
            limits.enforce("archive_members", len(members), str(archive))
            limits.enforce("unpacked_bytes", sum(it.file_size for it in members), str(archive))
            if not any(PurePosixPath(it.filename).suffix == ".ipynb" for it in members):
                raise DataError(f"{archive} holds no notebooks, so it is not saved work.")
            with replacing(folder) as unpacked:
                for member in members:
                    saved_at = time.mktime((*member.date_time, 0, 0, -1))
                    # The dates say where the learner left off.
                    os.utime(content.extract(member, unpacked), (saved_at, saved_at))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise DataError(f"{archive} is not a whole zip file ({error}). Save it again.") from None


def lessons_in(folder: Path) -> Path:
    """`folder`, or the one inside it if the work was unpacked and then packed again."""
    inside = list(folder.iterdir())
    return inside[0] if len(inside) == 1 and inside[0].is_dir() else folder

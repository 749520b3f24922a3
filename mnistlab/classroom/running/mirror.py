"""Keeping the two processes' working folders alike, since a test may hand over a file's name.

They cannot share one: the student's code could then change what a test reads, or leave a link to a
file that only the judge can see.
"""

import os
import stat
from pathlib import Path

_LARGEST_FILE = 16 * 2**20


class Mirror:
    """One process's folder. With None the two do share one, and there is nothing to do."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self._taken: set[str] = set()
        self._protected: set[str] = set()
        self._known = self._listing()

    def protect(self) -> None:
        """From now on, let nothing replace the files that this side has made or was given."""
        self._protected = self._listing().keys() - self._taken

    def changes(self) -> dict[str, bytes | None]:
        """What is new here since the last message. None stands for a folder."""
        before, self._known = self._known, self._listing()
        changed = (Path(name) for name, it in self._known.items() if before.get(name) != it)
        return {str(path): None if path.is_dir() else path.read_bytes() for path in changed}

    def apply(self, changes: dict[str, bytes | None]) -> None:
        """Take in what is new on the other side."""
        for name, content in changes.items():
            path = Path(os.path.normpath(name))
            if (
                not (self.folder and path.is_relative_to(self.folder))
                or str(path) in self._protected
            ):
                continue
            (path if content is None else path.parent).mkdir(parents=True, exist_ok=True)
            if content is not None:
                path.write_bytes(content)
            self._taken.add(str(path))
        if changes:
            self._known = self._listing()

    def _listing(self) -> dict[str, tuple[int, int]]:
        found = {}
        for folder, folders, files in os.walk(self.folder) if self.folder else ():
            for path in (os.path.join(folder, name) for name in folders + files):
                facts = os.lstat(path)
                if stat.S_ISDIR(facts.st_mode):
                    found[path] = 0, 0
                elif stat.S_ISREG(facts.st_mode) and facts.st_size <= _LARGEST_FILE:
                    found[path] = facts.st_size, facts.st_mtime_ns
        return found

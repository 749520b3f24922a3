"""A copy of a file that can be edited, and costs nothing to make however large the file is."""

import io
import os
from typing import Any

from mnistlab._files import as_path, open_file
from mnistlab._limits import limits
from mnistlab.errors import DataError
from mnistlab.idx.streams import Source, name_of, unwrap

_CHUNK = 2**14  # Small, because the chunk in which unpacking fails is lost.


class FileCopy(io.RawIOBase):
    """Reads like a binary file: the unpacked bytes of `source`, with `edits` laid over them.

    A plain file stays on disk, and only the parts asked for are read. Anything else is held in
    memory, as far as it can be unpacked; `unpacking_error` says why it went no further.
    """

    def __init__(self, source: Source) -> None:
        self.name = os.path.basename(name_of(source, otherwise="The file"))
        self.edits: dict[int, int] = {}
        self.unpacking_error = ""
        self._position, self._path, self._held = 0, None, bytearray()
        try:
            with unwrap(source, self.name) as stream:
                if isinstance(source, str | os.PathLike) and stream.size is not None:
                    self._path, self.size = as_path(source).resolve(), stream.size
                    return
                while chunk := stream.read(_CHUNK):
                    limits.enforce("unpacked_bytes", len(self._held) + len(chunk), self.name)
                    self._held += chunk
        except DataError as error:
            self.unpacking_error = str(error)
        self.size = len(self._held)

    def original(self, start: int, count: int) -> bytearray:
        """Up to `count` bytes from `start`, without the edits."""
        if self._path is None:
            return self._held[start : start + count]
        with open_file(self._path) as file:
            file.seek(start)
            return bytearray(file.read(count))

    def piece(self, start: int, count: int) -> bytes:
        """Up to `count` bytes from `start`, as edited."""
        data = self.original(start, count)
        for offset, byte in self.edits.items():
            if start <= offset < start + len(data):
                data[offset - start] = byte
        return bytes(data)

    def change(self, start: int, data: bytes) -> None:
        """Overwrite bytes in the copy. A byte that is put back no longer counts as edited."""
        for offset, old in enumerate(self.original(start, len(data)), start):
            self.edits[offset] = data[offset - start]
            if self.edits[offset] == old:
                del self.edits[offset]

    # With these four, the library's reader takes the copy for a file like any other.

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self.size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        data = self.piece(self._position, len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

"""From whatever the caller has (a path, bytes, a stream; compressed or not) to plain bytes.

Compression is recognised by content, because names lie: browsers unpack `.gz` files without
renaming them, and servers compress them a second time.
"""

import bz2
import gzip
import io
import lzma
import math
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from functools import partial
from typing import IO, Any, NamedTuple

import numpy as np

from mnistlab._files import PathLike, as_path, open_file, writing
from mnistlab._limits import enough_memory, limits
from mnistlab.errors import DataError, FileError, MnistlabError, SettingError

try:
    from isal import igzip, isal_zlib
except ImportError:  # It has no wheel for Windows on Arm, and so is not installed there.
    igzip, isal_zlib = gzip, zlib  # type: ignore[misc]

Source = PathLike | bytes | bytearray | memoryview | IO[bytes] | io.IOBase

_GzipError: Any = isal_zlib.error
_CHUNK = 2**18  # Unpacking goes through a scratch buffer; one this size stays in the CPU's cache.
_HEAD = 512  # Enough of a file's start to tell what it is.


class _Compression(NamedTuple):
    name: str
    signature: bytes
    open: Callable[[Any], Any]
    best_ratio: float  # No file of this kind unpacks to more than this many times its size.


def _open_gzip(stream: "Stream") -> Any:
    # isal is over twice as fast, but drops its last chunk if the file is cut. A small file would
    # then seem to hold nothing at all.
    return (gzip if stream.largest_size < _CHUNK else igzip).open(stream)


_COMPRESSIONS = (
    _Compression("gzip", b"\x1f\x8b", _open_gzip, 1032),
    _Compression("xz", b"\xfd7zXZ\0", lzma.open, math.inf),
    _Compression("bzip2", b"BZh", bz2.open, math.inf),
)

_COMPRESSORS: dict[str, Callable[[Any], Any]] = {
    # With no name or time stored, the same data always makes the same file.
    ".gz": lambda file: gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0),
    ".xz": partial(lzma.LZMAFile, mode="wb"),
    ".bz2": partial(bz2.BZ2File, mode="wb"),
}


class Stream(io.RawIOBase):
    """Bytes to read once, in order. A read comes back short only at the end of the data.

    `head` holds the first bytes, for a look before reading. `size` is known only for a plain
    source that can seek; `largest_size` is what the source could hold at the very most.
    """

    def __init__(self, file: Any, name: str, layers: tuple[str, ...], largest_size: float) -> None:
        self._file, self.name, self.layers = file, name, layers
        self._start, self.size = (0, None) if layers else _extent(file)
        self.largest_size = largest_size if self.size is None else self.size
        self._fetched = 0
        self._unread = b""
        self.head = self._unread = self.read(_HEAD)

    def readable(self) -> bool:
        return True

    def jump_to(self, offset: int) -> None:
        """Go to `offset`, in a stream whose `size` is known."""
        self._file.seek(self._start + offset)
        self._unread, self._fetched = b"", offset

    def readinto(self, buffer: Any) -> int:
        view = memoryview(buffer)
        filled = min(len(view), len(self._unread))
        view[:filled], self._unread = self._unread[:filled], self._unread[filled:]
        step = _CHUNK if self.size is None else len(view)
        # A pipe or a socket may deliver less than was asked for, so ask until it gives nothing.
        while filled < len(view) and (count := self._read_some(view[filled : filled + step])):
            filled += count
        return filled

    def _read_some(self, view: memoryview) -> int:
        try:
            if self.size is not None and hasattr(self._file, "readinto"):
                count: int = self._file.readinto(view)
            else:
                data = (self._file.read1 if self.layers else self._file.read)(len(view))
                count = len(data)
                view[:count] = data
        except (MnistlabError, MemoryError):
            raise
        except EOFError:
            raise CutShortError(self) from None
        except (OSError, zlib.error, lzma.LZMAError, _GzipError) as error:
            if not self.layers:
                raise FileError(f"Cannot read {self.name}: {error}.") from None
            raise DataError(
                f"{self.name} is corrupted: its {self.layers[-1]} data fails after "
                f"{self._fetched:,} unpacked bytes ({error}). Download or copy it again."
            ) from None
        except Exception as error:  # The caller's stream may fail in ways of its own.
            raise FileError(f"Cannot read {self.name}: {error!r}.") from error
        self._fetched += count
        return count

    def read_promised(self, size: int) -> tuple[np.ndarray, int]:
        """The next `size` bytes, and how many there were. They are whole only if that is `size`."""
        try:
            body = np.empty(size, dtype=np.uint8)
        except MemoryError:
            # Memory is to blame only if the data is really there.
            if (found := self.skip(size)) >= size:
                raise
            return np.empty(0, dtype=np.uint8), found
        return body, self.readinto(body)  # Straight into the array, so it is never held twice.

    def skip(self, enough: int) -> int:
        """Count the remaining bytes, and stop once there are more than `enough`."""
        count = 0
        while count <= enough and (chunk := self.read(2**16)):
            count += len(chunk)
        return count

    def readall(self) -> bytes:
        """The rest of the data, within the limit on unpacked size."""
        limits.enforce("unpacked_bytes", self.size or 0, self.name)
        everything = io.BytesIO()
        while chunk := self.read(_CHUNK):
            limits.enforce("unpacked_bytes", everything.tell() + len(chunk), self.name)
            everything.write(chunk)
        return everything.getvalue()


class CutShortError(DataError):
    """Compressed data stopped before its end marker."""

    def __init__(self, stream: Stream) -> None:
        kind = stream.layers[-1] if stream.layers else "packed"
        super().__init__(
            f"{stream.name} is cut short: its {kind} data stops before its end marker, after about "
            f"{stream._fetched:,} unpacked bytes. Download or copy it again."
        )


@contextmanager
def unwrap(source: Source, name: str = "") -> Iterator[Stream]:
    """Yield the plain bytes inside `source`. A stream that the caller opened stays open."""
    if isinstance(source, Stream):
        yield source
        return
    name = name or name_of(source)
    with ExitStack() as opened, enough_memory(name, "read a part with open_idx"):
        file: Any = source
        if isinstance(source, str | os.PathLike):
            file = opened.enter_context(open_file(source))
        elif isinstance(source, bytes | bytearray | memoryview):
            file = io.BytesIO(source)
        elif isinstance(source, io.TextIOBase):
            raise SettingError(f"{name} was opened in text mode. Open it with 'rb', for bytes.")
        elif not hasattr(source, "read"):
            raise SettingError(f"Give a path, bytes or a binary stream, not {type(file).__name__}.")

        stream = Stream(file, name, (), math.inf)
        while compression := _compression_of(stream.head):
            layers = (*stream.layers, compression.name)
            limits.enforce("compression_layers", len(layers), name)
            inner = opened.enter_context(compression.open(stream))
            stream = Stream(inner, name, layers, stream.largest_size * compression.best_ratio)
        yield stream


@contextmanager
def packing(target: Any) -> Iterator[Any]:
    """Yield the caller's stream, or an atomic file that is compressed as its name says."""
    if isinstance(target, io.TextIOBase):
        raise SettingError(f"{name_of(target, 'The stream')} is in text mode. Open it with 'wb'.")
    if isinstance(target, io.RawIOBase):  # It may take only a part of each write.
        buffered = io.BufferedWriter(target)
        try:
            yield buffered
        finally:
            buffered.detach()
    elif isinstance(target, str | os.PathLike) or not hasattr(target, "write"):
        compress = _COMPRESSORS.get(as_path(target).suffix.lower(), nullcontext)
        with writing(target) as file, compress(file) as packed:
            yield packed
    else:
        yield target


def name_of(source: object, otherwise: str = "the data") -> str:
    """What to call `source` in a message."""
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    name = getattr(source, "name", None)
    return name if isinstance(name, str) and name else otherwise


def _compression_of(head: bytes) -> _Compression | None:
    return next((kind for kind in _COMPRESSIONS if head.startswith(kind.signature)), None)


def _extent(file: Any) -> tuple[int, int | None]:
    """Where `file` stands and how many bytes remain, if that is cheap to find out."""
    # Decompressors claim that they can seek, but they do it by unpacking everything on the way.
    if isinstance(file, gzip.GzipFile | bz2.BZ2File | lzma.LZMAFile | zipfile.ZipExtFile):
        return 0, None
    try:
        if not file.seekable():
            return 0, None
        start = file.tell()
        file.seek(0, os.SEEK_END)
        end = file.tell()
        file.seek(start)
    except (AttributeError, OSError, ValueError):
        return 0, None
    return start, end - start

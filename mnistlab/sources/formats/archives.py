"""The files in a zip or tar archive. They are read in memory, and never unpacked onto disk."""

import io
import lzma
import os
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO

from mnistlab._limits import limits
from mnistlab.errors import DataError, MnistlabError
from mnistlab.idx.signatures import impostor
from mnistlab.sources.formats.entries import (
    Entry,
    bytes_entry,
    file_entry,
    folder_entries,
    is_clutter,
)
from mnistlab.sources.formats.unread_forms import unread_form

ARCHIVE_SUFFIXES = (".npz", ".zip", ".tar", ".tgz")
_UTF8_FLAG = 0x800

# The standard library reports a damaged archive in all of these ways.
_DAMAGE = (
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    ValueError,
    RuntimeError,
    OverflowError,
    IndexError,
)


def list_files(path: Path, opened: ExitStack) -> list[Entry]:
    """The files in a folder or an archive, or else the one file itself."""
    if os.path.isdir(path):
        return folder_entries(path)
    entry = file_entry(path)
    return archive_entries(entry, opened) if _is_archive(entry) else [entry]


def _is_archive(entry: Entry) -> bool:
    """Whether this is a zip or a tar, and not a spreadsheet or the like stored as one."""
    head = entry.head
    packed = head.startswith((b"PK\x03\x04", b"PK\x05\x06")) or head[257:262] == b"ustar"
    return packed and not unread_form(entry.name, head)


def archive_entries(archive: Entry, opened: ExitStack) -> list[Entry]:
    """The archive's files, readable for as long as `opened` stays open."""
    with archive.open() as stream, _explaining(archive.name):
        if cause := impostor(stream.head):
            raise DataError(f"{archive.name} {cause}")
        if not stream.head.startswith(b"PK") or stream.head[257:262] == b"ustar":
            return list(_tar_entries(archive, stream))
        # A zip is read from its end, so it must be able to seek.
        file = io.BytesIO(stream.readall()) if stream.layers else archive.opener()
        return list(_zip_entries(archive, zipfile.ZipFile(opened.enter_context(file))))


def _zip_entries(archive: Entry, content: zipfile.ZipFile) -> Iterator[Entry]:
    members = content.infolist()
    limits.enforce("archive_members", len(members), archive.name)
    limits.enforce("unpacked_bytes", sum(member.file_size for member in members), archive.name)

    def open_member(member: zipfile.ZipInfo) -> IO[bytes]:
        if member.flag_bits & 1:
            raise DataError(f"{archive.name} is protected by a password. Unpack it first.")
        with _explaining(archive.name):
            return content.open(member)

    for member in members:
        name = member.filename
        if not member.flag_bits & _UTF8_FLAG:
            with suppress(UnicodeError):  # Many programs write UTF-8 names without saying so.
                name = name.encode("cp437").decode("utf-8")
        parts = _parts(archive, name, name.endswith("/"))
        if parts and not stat.S_ISLNK(member.external_attr >> 16):
            yield Entry(f"{archive.name}/{name}", parts, partial(open_member, member))


def _tar_entries(archive: Entry, stream: io.RawIOBase) -> Iterator[Entry]:
    """A tar has no table of contents, so its files are read as they go by."""
    total = 0
    with tarfile.open(fileobj=stream, mode="r|", bufsize=2**16) as content:
        for count, member in enumerate(content, start=1):
            total += member.size
            limits.enforce("archive_members", count, archive.name)
            limits.enforce("unpacked_bytes", total, archive.name)
            parts = _parts(archive, member.name, member.isdir())
            if parts and (member.isfile() or member.isdir()):
                file = content.extractfile(member)
                yield bytes_entry(
                    f"{archive.name}/{member.name}", parts, file.read() if file else b""
                )
        # tarfile takes a cut or garbled header for the end. A true end is marked with zeros.
        if content.fileobj.read(512) != bytes(512):
            raise tarfile.ReadError("it stops before its end marker")
    while stream.read(2**16):  # On to the checksum, if the tar is compressed.
        total += 2**16
        limits.enforce("unpacked_bytes", total, archive.name)


def _parts(archive: Entry, name: str, is_folder: bool) -> tuple[str, ...]:
    """A member's path, after the archive's own; nothing if it is clutter."""
    parts = [part for part in name.replace("\\", "/").split("/") if part not in ("", ".", "..")]
    if not parts or any(map(is_clutter, parts)):
        return ()
    return (*archive.parts, *parts, "") if is_folder else (*archive.parts, *parts)


@contextmanager
def _explaining(name: str) -> Iterator[None]:
    try:
        yield
    except MnistlabError:
        raise
    except _DAMAGE as error:
        raise DataError(
            f"{name} is cut short, damaged, or packed in a way that Python cannot read ({error}). "
            "Download it again, or unpack it with another program."
        ) from None

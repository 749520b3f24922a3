"""What to say when a file is not a sound IDX file: the cause, and the remedy."""

import struct

from mnistlab.errors import DataError
from mnistlab.idx.header import TYPES, Header, starts_like_idx
from mnistlab.idx.signatures import OTHER_FORMATS, impostor

_LITTLE_ENDIAN = (
    "has the wrong byte order: its header is little-endian, and IDX is big-endian. "
    "Write it again with the most significant byte first ('>' in struct and numpy)."
)


def bad_magic(name: str, head: bytes) -> DataError:
    """The error for a file whose first four bytes are not an IDX magic number."""
    if cause := impostor(head):
        return DataError(f"{name} {cause}")
    if len(head) < 4:
        return short_header(name, len(head), 4)
    if starts_like_idx(head[3::-1]):
        return DataError(f"{name} {_LITTLE_ENDIAN}")
    for signature, description in OTHER_FORMATS.items():
        if head.startswith(signature):
            return DataError(f"{name} is not an IDX file: it is {description}.")
    known = ", ".join(f"{type_byte:02x}" for type_byte in TYPES)
    return DataError(
        f"{name} is not an IDX file. It starts with {head[:8].hex(' ')} ({head[:8]!r}), where "
        f"IDX has 00 00 and then a type byte ({known}). Check that this is the file you meant."
    )


def short_header(name: str, found: int, needed: int) -> DataError:
    """The error for a file that ends inside its own header."""
    return DataError(
        f"{name} is shorter than its header: it has {found} bytes, and the header alone takes "
        f"{needed}. Download or copy it again."
    )


def wrong_length(name: str, header: Header, found: int, *, or_more: bool = False) -> DataError:
    """The error for a file with `found` bytes of values, where its header promises otherwise."""
    if _little_endian(header).body_size == found:
        return DataError(f"{name} {_LITTLE_ENDIAN}")

    promise = f"its header ({header}) promises {header.body_size:,} bytes of values"
    if found < header.body_size:
        if or_more:
            return DataError(f"{name} is damaged: {promise}, far more than the file can hold.")
        return DataError(
            f"{name} is cut short: {promise}, but only {found:,} follow. "
            "Download or copy it again; if you wrote it, check the sizes in its header."
        )

    extra = found - header.body_size
    if header.record_size > 1 and extra % header.record_size == 0:
        cause = f"That is {extra // header.record_size:,} whole records, so the count is too low."
    else:
        cause = (
            "Either the count in the header is too low, or a text-mode transfer turned each 0a "
            "byte into 0d 0a: copy it again as binary."
        )
    amount = f"at least {extra:,}" if or_more else f"{extra:,}"
    return DataError(f"{name} has {amount} bytes left over: {promise}. {cause}")


def name_with_shape(name: str, header: Header) -> str:
    """What to call a file in a refusal of its size, which a wrong byte order may explain."""
    other = _little_endian(header)
    if other.body_size < header.body_size // 2**16:
        return f"{name} ({header}, or {other} if its byte order is wrong)"
    return f"{name} ({header})"


def _little_endian(header: Header) -> Header:
    """The header that was meant, if its writer put the least significant bytes first."""
    return Header(header.dtype, struct.unpack(f"<{len(header.shape)}I", header.to_bytes()[4:]))

"""An IDX file byte by byte, beside the picture that the bytes make."""

import math
import re
import reprlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from mnistlab import plots
from mnistlab._checks import require_index
from mnistlab.errors import DataError, MnistlabError, SettingError
from mnistlab.idx import Header, open_idx, read_header, read_idx
from mnistlab.idx.header import TYPES, starts_like_idx
from mnistlab.idx.streams import Source
from mnistlab.widgets.base import Widget, credit, describe, require_function, shown
from mnistlab.widgets.byte_explorer.file_copy import FileCopy
from mnistlab.widgets.pictures import grey, ink_range

_LONGEST_HEADER = 4 + 4 * 255
_LARGEST_PAGE = 8192  # In bytes. Enough for 28 x 28 values of the widest type.


class ByteExplorer(Widget):
    """A hex view of `source`: a path, bytes or a binary stream, compressed or not, sound or not.

    Edits go into a copy, and never into the file. After each, the library's reader says what it
    makes of the copy. So does `reader`, if you give one: a function of the file's bytes.
    """

    _file, _page = shown(), shown()

    def __init__(self, source: Source, reader: Callable[[bytes], Any] | None = None) -> None:
        if reader is not None:
            require_function("reader", reader)
        self._copy, self._reader = FileCopy(source), reader
        super().__init__("byte_explorer")
        self._examine()
        damage = self._file["damage"]
        self._on_go(damage[0] if damage else 0)

    def _on_turn(self, page: int) -> None:
        page = min(max(page, 0), self._page["pages"] - 1)
        self._on_go(self._body_start + page * self._page_size if page else 0)

    def _on_go(self, offset: int) -> None:
        """Show the page that holds `offset`. The first page has the header in front."""
        damage = self._file["damage"]
        # In a file that is cut short, the first missing byte is worth going to.
        last = max(self._copy.size - 1, damage[0] if damage else 0)
        offset = min(max(offset, 0), last)
        page, final = (max(at - self._body_start, 0) // self._page_size for at in (offset, last))
        first = self._body_start + page * self._page_size
        start = first if page else 0
        values = self._values_from(first)
        self._page = {
            "page": page,
            "pages": final + 1,
            "offset": offset,
            "last": last,
            "start": start,
            "first": first,
            "stop": first + self._page_size,
            "bytes": self._copy.piece(start, first + self._page_size - start),
            "picture": grey(values, *ink_range(values)),
            "values": [f"{value:.10g}" for value in values.reshape(-1).tolist()],
            "theirs": self._their_picture(page),
        }

    def _on_edit(self, offset: int, text: str) -> None:
        require_index(offset, self._copy.size, "the file")
        self._copy.change(offset, _byte_from(text.strip()))
        self._examine()
        self._on_go(offset)

    def _on_flip_sizes(self) -> None:
        if starts_like_idx(self._copy.piece(0, 4)[::-1]) and not self._header:
            self._reverse(0, 4)  # Whoever wrote this file turned its magic number round too.
            self._examine()
        if not self._header:
            raise DataError("Without a sound magic number there is no telling where the sizes are.")
        for start in range(4, self._header.size, 4):
            self._reverse(start, 4)
        self._examine()
        self._on_go(4)

    def _on_flip_value(self, offset: int) -> None:
        width = self._dtype.itemsize
        self._reverse(offset - (offset - self._body_start) % width, width)
        self._examine()
        self._on_go(offset)

    def _on_restore(self, offset: int) -> None:
        self._copy.edits.clear()
        self._examine()
        self._on_go(offset)

    def _reverse(self, start: int, count: int) -> None:
        self._copy.change(start, self._copy.piece(start, count)[::-1])

    def _examine(self) -> None:
        """Work out afresh what the copy holds, since one edited byte can change everything."""
        header, head = None, self._copy.piece(0, _LONGEST_HEADER)
        with suppress(MnistlabError):
            header = read_header(head)
        self._header, self._grid = header, _page_grid(header)
        self._dtype = header.dtype if header else np.dtype("uint8")
        self._body_start = header.size if header else 0
        self._page_size = math.prod(self._grid) * self._dtype.itemsize
        verdicts = [self._our_verdict(), *self._their_verdicts()]
        self._file = {
            "summary": f"{self._copy.name}, {self._copy.size:,} bytes",
            "size": self._copy.size,
            "shape": header and list(header.shape),
            "width": self._dtype.itemsize,
            "bodyStart": self._body_start,
            "fields": [field._asdict() for field in header.fields()] if header else [],
            "edits": list(self._copy.edits),
            "damage": None if verdicts[0]["accepted"] else _damage(head, header, self._copy.size),
            "verdicts": verdicts,
        }

    def _our_verdict(self) -> dict[str, Any]:
        name = "mnistlab's reader"
        if self._copy.unpacking_error:
            return {"name": name, "accepted": False, "text": self._copy.unpacking_error}
        self._copy.seek(0)
        try:
            if self._header and self._header.shape:
                open_idx(self._copy).close()  # This checks all that read_idx does, but at once.
            else:
                read_idx(self._copy)
        except MnistlabError as error:
            return {"name": name, "accepted": False, "text": str(error)}
        return {"name": name, "accepted": True, "text": f"A sound file of {self._header}."}

    def _their_verdicts(self) -> list[dict[str, Any]]:
        self._returned = None
        if self._reader is None:
            return []
        name = credit(getattr(self._reader, "__name__", "reader"), self._reader)
        try:
            self._returned = returned = self._reader(self._copy.piece(0, self._copy.size))
        except Exception as error:
            return [{"name": name, "accepted": False, "text": describe(error)}]
        text = reprlib.repr(returned)
        if isinstance(returned, np.ndarray):
            text = f"an array of {returned.dtype.name}, of shape {returned.shape}"
        return [{"name": name, "accepted": True, "text": f"Returns {text}."}]

    def _their_picture(self, page: int) -> dict[str, Any] | None:
        """This page's image as the learner's reader has it, where a page is an image."""
        array = self._returned
        if not isinstance(array, np.ndarray) or array.dtype.kind not in "biuf":
            return None
        if array.ndim != 3 or page >= len(array) or not 0 < array[page].size <= _LARGEST_PAGE:
            return None
        return grey(array[page], *ink_range(array[page]))

    def _values_from(self, offset: int) -> np.ndarray:
        """One page of values as a grid, with zeros where the file has ended."""
        data = self._copy.piece(offset, self._page_size).ljust(self._page_size, b"\0")
        return np.frombuffer(data, self._dtype.newbyteorder(">")).reshape(self._grid)

    def _draw_still(self, figure: Figure) -> None:
        left, right = figure.subplots(1, 2, width_ratios=[3, 1])
        plots.annotated_bytes(self._copy.piece(0, _LONGEST_HEADER), 80, ax=left)
        values = np.nan_to_num(self._values_from(self._page["first"]))
        plots.digit_grid([values], title=f"Page {self._page['page']:,}", ax=right)


def _byte_from(text: str) -> bytes:
    if re.fullmatch(r"(0x)?[0-9a-f]{1,2}", text.lower()):
        return bytes([int(text, 16)])
    problem = f"A byte is two hex digits, from 00 to ff, not {text!r}."
    if re.fullmatch(r"[0-9]{3}", text) and int(text) < 256:
        problem += f" For the number {int(text)}, type {int(text):02x}."
    raise SettingError(problem)


def _page_grid(header: Header | None) -> tuple[int, int]:
    """The rows and columns of values on one page: an image, if the file holds ones that fit."""
    if header is None or len(header.shape) < 2:
        return 16, 16
    if len(header.shape) > 2 and 0 < header.record_size <= _LARGEST_PAGE:
        return header.shape[1], math.prod(header.shape[2:])
    columns = math.prod(header.shape[2:]) if len(header.shape) > 2 else header.shape[1]
    rows = _LARGEST_PAGE // (columns * header.dtype.itemsize or _LARGEST_PAGE + 1)
    return (min(rows, 16), columns) if rows else (16, 16)


def _damage(head: bytes, header: Header | None, size: int) -> tuple[int, int]:
    """The start and stop of the bytes that are wrong, missing or left over."""
    if header is None:
        for offset, allowed in enumerate([{0}, {0}, set(TYPES)][: len(head)]):
            if head[offset] not in allowed:
                return offset, offset + 1
        return size, 4 + 4 * head[3] if size > 3 else 4
    turned = [int.from_bytes(field.data, "little") for field in header.fields()[3:]]
    promised = header.size + header.body_size
    if promised != size == header.size + math.prod(turned) * header.dtype.itemsize:
        return 4, header.size  # With the sizes turned round all would be well, so blame them.
    # A damaged header can promise more than JavaScript can count. One page of it is enough.
    return min(size, promised), min(max(size, promised), size + _LARGEST_PAGE)

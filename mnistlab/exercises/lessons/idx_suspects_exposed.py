"""Lesson 02's bug hunt: building the files that expose the readers in `idx_suspects`.

An answer is never compared with the reference's file. It is given to the suspect and to the
sound reader, and passes if they disagree. Each suspect has one fault, so only that can be why.
"""

import struct
from collections.abc import Callable

import numpy as np

from mnistlab.exercises.definition import Decorated, Function, Probe, exercise, mistake
from mnistlab.exercises.lessons import idx_suspects as suspects
from mnistlab.exercises.lessons.idx_reader import LESSON
from mnistlab.exercises.lessons.idx_records import encode_idx

Request = tuple[bytes, int]

_COMPLAINTS = ("not a file of images", "wrong length", "no such image")  # In the order of checking.
_BLANK = encode_idx(np.zeros((1, 28, 28), dtype=np.uint8))


def _verdict(suspect: suspects.Reader, request: object) -> str:
    match request:
        case (bytes() | bytearray() | memoryview() as file, int() | np.integer() as number):
            data, index = bytes(file), int(number)
        case _:
            return "cannot be run: they need the bytes of a file, and an index"
    sound = suspects.attempt(suspects.sound_reader, data, index)
    other = suspects.attempt(suspect, data, index)
    if not sound.agrees_with(other):
        return "disagree"
    if sound.action == "refuses":
        # The later complaint is the one that still stands between this file and a disagreement.
        return f"both refuse: {max(sound.complaint, other.complaint, key=_COMPLAINTS.index)}"
    if suspect is suspects.reader_f and 0x0D in data:
        return "both return the same image, because the byte that matters is in another"
    return "both return the same image"


def _hunt(suspect: suspects.Reader, *hints: str) -> Callable[[Decorated], Decorated]:
    """Declare an exercise that any exposing file passes, with the slips common to every hunt."""

    def observe(build: Function) -> dict[str, str]:
        return {"the two readers": _verdict(suspect, build())}

    def declare(reference: Decorated) -> Decorated:
        probe = Probe(note=f"your file and index, given to sound_reader and {suspect.__name__}")
        exercise(LESSON, [probe], hints, observe=observe)(reference)

        @mistake(reference, "not a file and an index")
        def _() -> bytes:
            """Return two things, with a comma between them: the bytes of a file, and the number
            of the image to ask for. `encode_idx` turns an array into bytes."""
            return _BLANK

        @mistake(reference, "not a file of images")
        def _() -> Request:
            """Both readers rightly refuse this at the header, so the fault is never reached. A
            file of images starts 00 00 08 03, and then has three sizes. With `encode_idx`, use a
            uint8 array of shape (count, height, width), even for one image."""
            return encode_idx(np.zeros((2, 3), dtype=np.uint8)), 0

        if suspect is not suspects.reader_d:

            @mistake(reference, "no such image")
            def _() -> Request:
                """Your index is outside the file, so both readers refuse, whatever else is wrong.
                Ask for an image that the header promises. The first is number 0."""
                return _BLANK, 1

        return reference

    return declare


@_hunt(
    suspects.reader_a,
    "Look at the two `struct` formats. What does one have that the other lacks?",
    "It reads the magic number in your processor's byte order. What does it then make of the "
    "bytes 00 00 08 03, with which every sound file of images starts?",
)
def expose_reader_a() -> Request:
    """A file and an index on which reader A and the sound reader disagree."""
    # It reads the magic number little-endian, so it refuses every sound file.
    return encode_idx(np.ones((1, 2, 3), dtype=np.uint8)), 0


@mistake(expose_reader_a, "damaged file")
def _() -> Request:
    """The length of your file is not what its header promises, so refusing it is right. To catch
    a reader that refuses too much, give it a file with nothing wrong."""
    return _BLANK + b"\0", 0


@_hunt(
    suspects.reader_b,
    "The header has three sizes. How many of them does this reader use?",
    "Encode some images that are not 28 by 28.",
)
def expose_reader_b() -> Request:
    """A file and an index on which reader B and the sound reader disagree."""
    # It assumes 28 x 28. These images have 784 pixels too, so it does not even complain.
    return encode_idx(np.ones((1, 14, 56), dtype=np.uint8)), 0


@mistake(expose_reader_b, "too much like MNIST")
def _() -> Request:
    """Your images are 28 by 28, just like the ones that this reader was tested on. Find a number
    in its code that should have come from the header."""
    return _BLANK, 0


@mistake(expose_reader_b, "damaged file")
def _() -> Request:
    """Both readers refuse your file for its length. This fault needs no damage: a sound file
    will do, if it differs from MNIST in the right way."""
    return _BLANK + b"\0", 0


@_hunt(
    suspects.reader_c,
    "Its length check asks whether any bytes are left over. Which kind of damage leaves none?",
    "`readinto` does not complain when the file runs out. Encode some images, and slice off the "
    "end of the bytes.",
)
def expose_reader_c() -> Request:
    """A file and an index on which reader C and the sound reader disagree."""
    # It ignores a short read, so the missing image comes back as the zeros it started with.
    return encode_idx(np.ones((2, 2, 3), dtype=np.uint8))[:-6], 1


@mistake(expose_reader_c, "nothing wrong with the file")
def _() -> Request:
    """This reader gets every sound file right. Its fault is to accept something that it should
    refuse, so damage your file after encoding it."""
    return _BLANK, 0


@mistake(expose_reader_c, "file too long")
def _() -> Request:
    """Your file is longer than its header promises, and this reader does notice bytes left
    over. What is the other way for a length to be wrong?"""
    return _BLANK + b"\0", 0


@_hunt(
    suspects.reader_d,
    "Count the checks that the sound reader makes, then count this reader's.",
    "Keep the file sound, and ask for an image that is not in it.",
)
def expose_reader_d() -> Request:
    """A file and an index on which reader D and the sound reader disagree."""
    # It never checks the index. Image -1 is whatever lies before image 0: the header.
    return encode_idx(np.ones((5, 2, 4), dtype=np.uint8)), -1


@mistake(expose_reader_d, "index in range")
def _() -> Request:
    """The file has that image, and this reader finds it. The request can be at fault as well as
    the file: which indices should be refused?"""
    return _BLANK, 0


@mistake(expose_reader_d, "damaged file")
def _() -> Request:
    """This reader checks the length properly, and refuses your file before it reaches its fault.
    Keep the file sound, and look at what it does with `index`."""
    return _BLANK + b"\0", 0


@_hunt(
    suspects.reader_e,
    "`promised` is a uint32. What becomes of a product of `2**32` or more?",
    "You need no huge file, only a header that claims one. Write it yourself, with "
    '`struct.pack(">4I", 2051, count, height, width)`.',
    "Choose sizes whose product is `2**32` plus a little, and supply only that little.",
)
def expose_reader_e() -> Request:
    """A file and an index on which reader E and the sound reader disagree."""
    # It multiplies in 32 bits, where (2**30 + 1) * 2 * 2 = 2**32 + 4 wraps round to 4.
    return struct.pack(">4I", 2051, 2**30 + 1, 2, 2) + bytes([1, 2, 3, 4]), 0


@mistake(expose_reader_e, "nothing wrong with the file")
def _() -> Request:
    """Your sizes are small and honest, so their product fits in 32 bits. Write a header that
    claims far more than the file holds."""
    return _BLANK, 0


@mistake(expose_reader_e, "length does not match the wrapped product")
def _() -> Request:
    """Both readers see that the length is wrong. To fool this one, the number of bytes after the
    header must be exactly what it works out: `count * height * width % 2**32`."""
    return _BLANK + b"\0", 0


@_hunt(
    suspects.reader_f,
    'It opens the file without "rb", so Python treats it as text. What does text mode tidy up?',
    "Lines end in 0a on Linux and macOS, in 0d 0a on Windows, and in 0d on old Macs. Text mode "
    "turns all three into 0a. Choose your pixel values to suit.",
)
def expose_reader_f() -> Request:
    """A file and an index on which reader F and the sound reader disagree."""
    # It reads in text mode, which takes a pixel of 13 for the end of a line and makes it 10.
    return encode_idx(np.array([[[11, 12, 13, 14]]], dtype=np.uint8)), 0


@mistake(expose_reader_f, "no byte that text mode changes")
def _() -> Request:
    """All your bytes survive being read as text. Python's text mode changes only line endings,
    and 0a is what it changes them into. Which other byte can end a line?"""
    return _BLANK, 0


@mistake(expose_reader_f, "changed byte in another image")
def _() -> Request:
    """Your file does hold a byte that text mode changes, but not in the image that you ask for.
    Ask for the image that has it."""
    return encode_idx(np.array([[[1]], [[13]]], dtype=np.uint8)), 0


@mistake(expose_reader_f, "damaged file")
def _() -> Request:
    """Both readers refuse your file for its length. Keep it sound: the fault is set off by the
    values of certain bytes."""
    return _BLANK + b"\0", 0

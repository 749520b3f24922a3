"""Opening a picture, whatever its format, as upright pixels."""

import io
import os
import threading
import warnings
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from mnistlab._limits import limits
from mnistlab.errors import DataError, MnistlabError
from mnistlab.idx.signatures import impostor
from mnistlab.idx.streams import unwrap

# Pillow can open more, but some of those formats start other programs.
_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "PPM")
_pillow_settings = threading.Lock()


def as_picture(picture: Any, name: str) -> Image.Image:
    """A path, bytes, stream, Pillow image or array as an upright 8-bit image: L, RGB or RGBA."""
    picture = _opened(picture, name)
    if isinstance(picture, np.ndarray):
        return _from_array(picture, name)
    if picture.has_transparency_data:
        return picture.convert("RGBA")
    return picture.convert("L" if picture.mode in ("1", "L") else "RGB")


def grey_pixels(picture: Any, name: str) -> np.ndarray:
    """A picture's (height, width) shades. Those of more than 8 bits stay as they are stored."""
    picture = _opened(picture, name)
    if isinstance(picture, np.ndarray) and picture.ndim == 2:
        return picture.astype(picture.dtype.newbyteorder("="))
    return np.asarray(flatten(as_picture(picture, name)).convert("L"))


def _opened(picture: Any, name: str) -> Image.Image | np.ndarray:
    if isinstance(picture, Image.Image):
        limits.enforce("picture_pixels", picture.width * picture.height, name)
        picture = ImageOps.exif_transpose(picture)
    elif isinstance(picture, str | os.PathLike | bytes | bytearray) or hasattr(picture, "read"):
        with unwrap(picture, name) as stream:
            if cause := impostor(stream.head):
                raise DataError(f"{name} {cause}")
            picture = _decode(io.BytesIO(stream.readall()), name)
    if isinstance(picture, Image.Image) and not picture.mode.startswith(("I", "F")):
        return picture
    return np.asarray(picture)  # Pillow's own conversion would clip deeper pixels at 255.


def _decode(file: Any, name: str) -> Image.Image:
    # mnistlab's own limit, which the caller can raise, stands in for Pillow's fixed one.
    with _pillow_settings, warnings.catch_warnings(action="ignore"):
        pillows_limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            picture = Image.open(file, formats=_FORMATS)
            limits.enforce("picture_pixels", picture.width * picture.height, name)
            ImageOps.exif_transpose(picture, in_place=True)
            picture.load()
        except (MnistlabError, MemoryError):
            raise
        except Exception as error:  # Each of Pillow's decoders fails in ways of its own.
            reason = "" if isinstance(error, Image.UnidentifiedImageError) else f" ({error})"
            raise DataError(
                f"{name} is damaged, or is not a picture that can be read{reason}. Save it as PNG "
                "or JPEG; a phone's HEIC photos need that too."
            ) from None
        finally:
            Image.MAX_IMAGE_PIXELS = pillows_limit
    return picture


def _from_array(array: np.ndarray, name: str) -> Image.Image:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    shaped = array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (3, 4))
    if not (shaped and array.size and array.dtype.kind in "biuf" and np.isfinite(array).all()):
        raise DataError(
            f"{name} is {array.dtype} of shape {array.shape}. A picture is a path, a Pillow image, "
            "or finite numbers of shape (height, width), with 3 or 4 colour channels or none."
        )
    limits.enforce("picture_pixels", array.shape[0] * array.shape[1], name)
    if array.dtype != np.uint8:
        low, high = min(float(array.min()), 0), float(array.max())
        white = next((level for level in (1, 255, 65535) if high <= level), high)
        array = np.round((array.astype(np.float32) - low) * (255 / (white - low))).astype(np.uint8)
    return Image.fromarray(array)


def flatten(picture: Image.Image) -> Image.Image:
    """The picture without transparency. Where nothing else shows a shape, opacity is the ink."""
    if picture.mode != "RGBA":
        return picture
    colours, alpha = picture.convert("RGB"), picture.getchannel("A")
    least, most = np.asarray(alpha).min(), np.asarray(alpha).max()
    if least == most:
        return colours if most else alpha
    visible = np.asarray(alpha) > most // 2
    left, top, right, bottom = Image.fromarray(visible).getbbox() or (0, 0, 1, 1)
    shown = np.asarray(colours)[visible]
    # A solid patch with something drawn on it is a sheet of paper, not a stroke.
    if visible[top:bottom, left:right].mean() > 0.9 and np.ptp(shown, axis=0).max() > 48:
        paper = Image.new("RGB", picture.size, tuple(np.median(shown, axis=0).astype(int)))
        return Image.composite(colours, paper, alpha)
    return alpha

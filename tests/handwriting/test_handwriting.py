import io

import numpy as np
import pytest
from PIL import Image

import mnistlab as ml
from tests.sources.files import png
from tests.support import Trickle
from tools.pictures import WAYS, enlarge, hairline_seven, paper, saved


def assert_like_mnist(image):
    assert (image.shape, image.dtype, image.max()) == ((28, 28), "uint8", 255)
    centre = (np.indices((28, 28)) * image).sum(axis=(1, 2)) / image.sum()
    assert np.abs(centre - 14).max() <= 0.5
    assert np.ptp(np.argwhere(image), axis=0).max() + 1 == 20
    assert 0.03 < image.mean() / 255 < 0.3


@pytest.mark.filterwarnings("ignore:The picture has")  # A few of these digits are doubtful.
@pytest.mark.parametrize("way", WAYS)
def test_pictures_come_back_as_their_originals(way, mnist, model):
    generator, originals = np.random.default_rng(0), mnist.test.images[:30]
    prepared = np.array([ml.prepare_digit(WAYS[way](image, generator)) for image in originals])
    for image in prepared:
        assert_like_mnist(image)
    assert (model.predict(prepared) != model.predict(originals)).sum() <= 2


@pytest.mark.parametrize("number", [24, 195, 420, 445])
def test_a_drawing_stays_whole_however_faint_or_fat_its_strokes(number, mnist):
    assert len(ml.prepare_digits(enlarge(mnist.test.images[number]))) == 1


def test_a_hairline_on_a_large_canvas(model):
    image = ml.prepare_digit(hairline_seven())
    assert_like_mnist(image)
    assert model.predict(image) == 7


def test_a_digit_on_a_card_with_transparent_margins(mnist, model):
    card = Image.new("RGBA", (300, 300))
    card.paste(Image.fromarray(255 - enlarge(mnist.test.images[1])), (30, 30))
    assert model.predict(ml.prepare_digit(card)) == 2


@pytest.mark.parametrize(
    "picture",
    [
        np.zeros((28, 28)),
        np.ones((1, 1)),
        np.pad(np.full((40, 4), 252, np.uint8), 50, constant_values=255),
        Image.new("RGBA", (50, 50)),
        *(paper(np.random.default_rng(seed)).clip(0, 255) for seed in range(5)),
    ],
)
def test_blank_is_an_error(picture):
    with pytest.raises(ml.MnistlabError, match="blank"):
        ml.prepare_digit(picture)


def test_bad_pictures(monkeypatch):
    whole = saved(hairline_seven(200))
    for picture, message in [(whole[:200], "damaged"), (b"<html>", "web"), ([1, 2], "shape")]:
        with pytest.raises(ml.MnistlabError, match=message):
            ml.prepare_digit(picture)
    monkeypatch.setattr(ml.limits, "picture_pixels", 39_999)
    with pytest.raises(ml.MnistlabError, match="40,000 picture pixels"):
        ml.prepare_digit(whole)


def test_a_stream_is_read_like_its_bytes(mnist):
    content = png(255 - mnist.test.images[0])
    for stream in (io.BytesIO(content), Trickle(content)):
        np.testing.assert_array_equal(ml.prepare_digit(stream), ml.prepare_digit(content))

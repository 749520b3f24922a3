import numpy as np
import pytest
from PIL import Image

from mnistlab.handwriting.ink import chances_in, features_of
from mnistlab.handwriting.page import as_page
from tools.scenes.camera import scene


def test_the_network_finds_the_ink_in_fresh_scenes_of_the_kinds_that_its_tool_makes():
    generator, found, true = np.random.default_rng(10**6), [], []
    for _ in range(30):
        picture, truth = scene(generator, (250, 190))
        found.append(chances_in(Image.fromarray(picture))[0] > 0.5)
        true.append(truth[..., 0] > 127)
    assert np.logical_and(found, true).sum() > 0.75 * np.logical_or(found, true).sum()


@pytest.mark.parametrize("size", [(1, 1), (3, 500), (500, 1), (127, 65), (1300, 7)])
def test_a_picture_of_any_shape_has_a_page_of_that_shape(size):
    paper = np.random.default_rng(0).integers(200, 204, size[::-1], np.uint8)
    page = as_page(Image.fromarray(paper), 2000)
    assert (page.ink.shape, page.ink.dtype, page.tilt) == (size[::-1], "float32", 0)
    assert page.ink.max() < 0.5


def test_a_drawing_keeps_even_a_blot_whichever_is_darker():
    ink = np.zeros((200, 300), np.uint8)
    ink[60:110, 40:85] = ink[50:150, 200:206] = 255
    for drawing in (ink, 255 - ink, np.dstack([255 - ink // 2] * 3)):
        np.testing.assert_array_equal(as_page(Image.fromarray(drawing), 1280).ink, ink > 0)


@pytest.mark.parametrize("degrees", [-30, -8, 0, 12, 25])
def test_the_tilt_is_the_rulings(degrees):
    paper = np.full((700, 700), 235, np.uint8)
    paper[::30] = paper[1::30] = 160
    turned = Image.fromarray(paper).rotate(-degrees, Image.Resampling.BILINEAR)
    page = as_page(turned.crop((150, 150, 550, 550)), 1280)
    assert np.degrees(page.tilt) == pytest.approx(degrees, abs=2)


def test_the_edge_of_a_shadow_gives_no_tilt():
    y, x = np.indices((400, 400))
    paper = 180 + 40 * np.tanh((y - 0.4 * x - 100) / 8)
    assert as_page(Image.fromarray(paper.astype(np.uint8)), 1280).tilt == 0


@pytest.mark.peers
def test_the_package_runs_the_network_that_pytorch_trained():
    torch = pytest.importorskip("torch")
    from tools import train_ink

    picture = Image.fromarray(scene(np.random.default_rng(0), (171, 133))[0])
    features = torch.from_numpy(features_of(picture)).permute(2, 0, 1)[None]
    expected = train_ink.look(features, train_ink.saved_parameters()).sigmoid()[0].detach()
    np.testing.assert_allclose(chances_in(picture), expected, atol=1e-3)

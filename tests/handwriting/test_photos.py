import warnings
from contextlib import nullcontext

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter

import mnistlab as ml
from mnistlab import prepare_digits
from mnistlab.handwriting.masks import bounds, patches
from mnistlab.handwriting.reading import writing_in
from tools import photos
from tools.pages import PAGES, joined, with_a_fine_pen
from tools.pictures import enlarge
from tools.styles import with_other_styles

pytestmark = pytest.mark.filterwarnings("error")

CLEAR = [0, 1, 2, 3, 4, 10, 30, 15]  # Test digits that are plainly 7, 2, 1, 0, 4, 0, 3 and 5.
SEVEN = [(20, 20), (70, 20), (40, 100)]
ONE = [(45, 20), (45, 100)]


def drawn(*strokes, size=(112, 120), pen=6):
    canvas = Image.new("L", size)
    for stroke in strokes:
        ImageDraw.Draw(canvas).line(stroke, 255, pen, joint="curve")
    return canvas


def moved(stroke, right=0, down=0, scale=1):
    return [(x * scale + right, y * scale + down) for x, y in stroke]


@pytest.mark.parametrize("kind", photos.PHOTOS)
def test_each_kind_of_photo_is_read_without_a_warning(kind, mnist, model):
    make, count = photos.PHOTOS[kind]
    generator = np.random.default_rng(list(photos.PHOTOS).index(kind))
    digits = mnist.test.subset(generator.choice(CLEAR, count, replace=False))
    images = prepare_digits(make(digits.images, generator))
    assert (images.shape, images.dtype) == ((count, 28, 28), "uint8")
    assert model.predict(images).tolist() == digits.labels.tolist()


@pytest.mark.parametrize(
    "strokes",
    [
        [[(35, 20), (22, 68), (62, 68)], [(74, 20), (74, 104)]],
        [[(36, 32), (34, 56), (62, 60), (68, 84), (54, 100), (28, 98)], [(48, 20), (86, 16)]],
        [SEVEN, [(30, 62), (78, 62)]],
        [[(20, 20), (70, 20), (58, 54)], [(55, 61), (40, 100)]],
    ],
    ids=["an open 4", "a 5 with a loose cap", "a crossed 7", "a 7 with a skip"],
)
def test_a_digit_in_two_strokes_stays_one(strokes):
    (image,) = prepare_digits(drawn(*strokes))
    np.testing.assert_array_equal(image, ml.prepare_digit(drawn(*strokes)))
    with warnings.catch_warnings(action="ignore"):  # One stroke alone may be no digit.
        assert (image != ml.prepare_digit(drawn(strokes[0]))).any()


def test_neighbours_stay_apart_however_narrow_or_small(model):
    strokes = [ONE, moved(ONE, 20), moved(SEVEN, 75, 40, 0.6), moved(SEVEN, 120)]
    assert model.predict(prepare_digits(drawn(*strokes, size=(220, 120)))).tolist() == [1, 1, 7, 7]


def test_strokes_that_span_a_closely_cropped_picture_are_not_ruling(model):
    picture = drawn(SEVEN, moved(SEVEN, 60), size=(150, 120), pen=2)
    assert model.predict(prepare_digits(picture.crop((17, 16, 134, 105)))).tolist() == [7, 7]


def test_the_hole_in_a_large_four_is_no_sheet(model):
    ink = np.asarray(drawn([(76, 114), (76, 6), (6, 80), (104, 80)]))
    photo = 220 - 0.7 * ink + np.random.default_rng(0).normal(0, 1, ink.shape)
    assert model.predict(prepare_digits(photo)).tolist() == [4]


def test_a_turned_sheet_is_turned_back():
    sheet = Image.new("RGB", (240, 240), "white")
    sheet.paste("black", (70, 60), drawn(ONE))
    (image,) = prepare_digits(sheet.rotate(30, expand=True, fillcolor="brown"))
    assert np.ptp(np.argwhere(image > 127)[:, 1]) <= 3


def test_the_shadow_of_a_hand_is_not_ink(mnist, model):
    light = 240 - 90 * np.exp(-(((np.arange(400) - 150) / 45) ** 2))
    photo = light * (1 - 0.9 * np.pad(enlarge(mnist.test.images[1], 200), 100) / 255)
    assert model.predict(prepare_digits(photo.astype(np.uint8))).tolist() == [2]


@pytest.mark.parametrize("seed", range(4))
def test_the_bulge_of_a_hard_shadow_is_no_fat_stroke(seed, mnist, model):
    y, x = np.indices((400, 700)) / 200 - 1
    light = 165 + 60 * np.tanh(30 * (y - 0.3 + 0.12 * np.sin(5 * x + seed)))
    ink = np.zeros((400, 700))
    ink[120:204, 180:516] = np.hstack([enlarge(image, 84) for image in mnist.test.images[:4]])
    photo = light * (1 - 0.5 * ink / 255) + np.random.default_rng(seed).normal(0, 2, ink.shape)
    assert model.predict(prepare_digits(photo)).tolist() == [7, 2, 1, 0]


def test_chalk_on_an_unevenly_lit_board(mnist, model):
    ink = np.pad(np.hstack([enlarge(image, 84) for image in mnist.test.images[:4]]), 150)
    light = 0.6 + 0.4 * np.exp(-(np.linspace(-2, 2, ink.shape[1]) ** 2))
    photo = (70 + 0.6 * ink) * light + np.random.default_rng(0).normal(0, 2, ink.shape)
    assert model.predict(prepare_digits(photo)).tolist() == [7, 2, 1, 0]


def test_a_far_1_on_the_edge_of_a_shadow_stays_in_its_row(model):
    ink = np.asarray(drawn(ONE, moved(SEVEN, 700), moved(SEVEN, 800), size=(900, 120), pen=4))
    ink = np.pad(ink, [(200, 200), (50, 50)])
    light = 0.87 + 0.13 * np.tanh((np.arange(ink.shape[1]) - 95) / 20)
    assert model.predict(prepare_digits((200 - 0.45 * ink) * light)).tolist() == [1, 7, 7]


@pytest.mark.parametrize("strength", [0.2, 0.35])
def test_a_faint_fine_row_under_a_black_marker_is_not_lost(strength, mnist, model):
    generator, ink = np.random.default_rng(0), np.zeros((500, 700))
    for column, image in enumerate(mnist.test.images[:5]):
        fine = with_a_fine_pen(image, 70, generator, 2)
        ink[100:200, 50 + 120 * column :][:, :100] = 0.9 * enlarge(image, 100)
        ink[270:, 65 + 120 * column :][: len(fine), : fine.shape[1]] = strength * fine
    photo = 170 * (1 - ink / 255) + generator.normal(0, 2, ink.shape)
    with warnings.catch_warnings(action="ignore"):  # So faint a digit may be doubted.
        assert model.predict(prepare_digits(photo)).tolist() == 2 * [7, 2, 1, 0, 4]


@pytest.mark.parametrize("number", [1, 2, 3])
def test_a_white_card_on_a_black_desk_is_no_stroke_of_chalk(number, mnist, model):
    card = np.pad(215 - 0.75 * enlarge(mnist.test.images[number], 220), 40, mode="edge")
    photo = np.pad(card, [(90, 90), (170, 170)], constant_values=18)
    photo += np.random.default_rng(0).normal(0, 2, photo.shape)
    assert model.predict(prepare_digits(photo)).tolist() == [mnist.test.labels[number]]


def test_a_stroke_that_is_hardly_ink_is_shown_and_not_read():
    ink = np.array(drawn(SEVEN, moved(ONE, 80), size=(200, 120)))
    ink[:, 100:] //= 6
    with pytest.warns(UserWarning, match="may be faint ink"):
        writing = writing_in(ink, "A drawing")
    assert [mark in writing.unreadable for mark in writing.marks] == [False, True]


def test_a_drawing_may_be_in_a_grey_pen_and_a_black_one(model):
    ink = np.array(drawn(SEVEN, moved(ONE, 80), size=(200, 120)))
    ink[:, 100:] //= 3
    assert model.predict(prepare_digits(255 - ink)).tolist() == [7, 1]


def test_a_1_in_a_row_of_its_own_is_not_lost(model):
    strokes = [moved(ONE, 40, 30, 0.3), moved(SEVEN, 200, 130, 0.3), moved(SEVEN, 300, 130, 0.3)]
    ink = np.asarray(drawn(*strokes, size=(420, 240), pen=2).filter(ImageFilter.BoxBlur(0.6)))
    photo = 150 - 0.25 * ink + np.random.default_rng(0).normal(0, 1.5, ink.shape)
    assert model.predict(prepare_digits(photo)).tolist() == [1, 7, 7]


def test_letters_side_by_side_stay_apart_for_a_model_of_letters():
    picture = Image.new("L", (300, 120), 255)
    ImageDraw.Draw(picture).text((30, 20), "HAKE", 0, font_size=70)
    assert len(writing_in(picture, "A word", of_digits=False).marks) == 4


def test_rows_are_read_from_the_top(model):
    strokes = [SEVEN, moved(ONE, 70), moved(ONE, 0, 120), moved(SEVEN, 70, 120)]
    images = prepare_digits(drawn(*strokes, size=(170, 240)))
    assert model.predict(images).tolist() == [7, 1, 1, 7]


@pytest.mark.parametrize("kind", list(PAGES)[:-1])
def test_each_kind_of_page_is_read_with_nothing_lost_or_invented(kind, mnist, model):
    make, count = PAGES[kind]
    generator = np.random.default_rng(list(PAGES).index(kind))
    digits = mnist.test.subset(np.resize(generator.permutation(CLEAR), count))
    with pytest.warns(UserWarning, match="that touch") if "touch" in kind else nullcontext():
        read = model.predict(prepare_digits(make(digits.images, generator)))
    assert len(read) == count
    assert (read != digits.labels).sum() <= 1  # This model is a weak one.


@pytest.mark.parametrize("number", ["22", "26", "71", "77"])
def test_digits_that_touch_are_cut_apart(number, mnist, model):
    chosen = {"1": 14, "2": 1, "6": 21, "7": 0}
    generator = np.random.default_rng(0)
    inks = [with_a_fine_pen(mnist.test.images[chosen[it]], 90, generator, 5) for it in number]
    with pytest.warns(UserWarning, match="marks that touch"):
        images = prepare_digits(np.pad(joined(*inks), 30))
    assert "".join(map(str, model.predict(images))) == number


@pytest.mark.parametrize("zoom", [1, 8])
@pytest.mark.parametrize("is_light", [True, False])
@pytest.mark.filterwarnings("ignore:The picture has")
def test_closely_cropped_digits_are_read_whichever_is_darker(zoom, is_light, mnist, model):
    for image, label in zip(mnist.test.images[CLEAR], mnist.test.labels[CLEAR], strict=True):
        ink = enlarge(image, 28 * zoom)
        ink = ink[bounds(ink > 40)]
        assert model.predict(prepare_digits(ink if is_light else 255 - ink)).tolist() == [label]


def test_mnists_own_digits_may_touch_their_frame(mnist):
    touching = mnist.test.images[mnist.test.images[:, -1].max(axis=1) > 128][:10]
    assert [len(prepare_digits(image)) for image in touching] == [1] * 10


def sheet_of(mnist, rows):
    """Three of each of these digits, in rows."""
    ink = Image.new("L", (400, 90 * len(rows) + 40))
    for place, digit in enumerate(rows):
        for column, image in enumerate(mnist.test.images[mnist.test.labels == digit][2:5]):
            ink.paste(Image.fromarray(enlarge(image, 84)), (30 + 110 * column, 20 + 90 * place))
    return ink


def test_a_sheet_of_ten_rows_becomes_a_labelled_dataset(mnist, model):
    sheet = ml.load_sheet(230 - 0.7 * np.asarray(sheet_of(mnist, range(10))))
    assert (sheet.labels.tolist(), sheet.preparation) == (sorted(3 * list(range(10))), "digit")
    assert ml.evaluate(model, sheet).accuracy > 0.9


def test_a_sheet_leaves_out_what_is_no_digit_and_says_so(mnist):
    ink = sheet_of(mnist, range(10))
    ImageDraw.Draw(ink).ellipse((345, 130, 385, 175), 255)
    with pytest.warns(UserWarning, match="a blot|left out: 1") as caught:
        assert len(ml.load_sheet(ink)) == 30
    assert len(caught) == 2


def test_a_sheet_with_a_row_missing_is_refused_rather_than_mislabelled(mnist):
    with pytest.raises(ml.MnistlabError, match=r"ten rows.*\[3, 3, 3, 3, 3, 3, 3, 3, 3\]"):
        ml.load_sheet(sheet_of(mnist, range(1, 10)))


def test_other_styles_teach_a_network_flags_and_bars(mnist):
    unseen = with_other_styles(mnist.test, count=200).subset(np.arange(10_000, 10_200))
    assert set(unseen.labels) == {1, 7}
    plain, scores = mnist.train.sample(8000), []
    for data in (plain, with_other_styles(plain, count=600)):
        model = ml.MLP([784, 64, 10])
        ml.train(model, data, epochs=4)
        scores.append(ml.evaluate(model, unseen).accuracy)
    assert scores[1] > scores[0] + 0.15


@pytest.mark.parametrize(
    ("strokes", "doubt"),
    [
        ([moved(SEVEN, -35)], "runs off the edge"),
        ([SEVEN, moved(SEVEN, 45), moved(SEVEN, 90)], "digits that touch"),
        ([[(20, 20), (30, 100), (45, 20), (60, 100), (75, 20), (20, 60)]], "scribble"),
        ([SEVEN, [(76, 98), (83, 98)], moved(SEVEN, 80)], "not digits"),
        ([moved(SEVEN, 60), [(25, 62), (60, 62)]], "not digits"),
        ([ONE, moved(ONE, 8)], "may be one"),
        ([[(20, 20), (80, 100)], [(80, 20), (20, 100)]], "unlike any digit"),
        ([SEVEN, [(105, 60), (155, 60)], [(130, 35), (130, 85)]], "unlike any digit"),
        ([[(20, 100), (20, 20), (70, 100), (70, 20)]], "unlike any digit"),
        ([SEVEN, [(100, 60), (100, 100)], moved(SEVEN, 110)], "not digits"),
    ],
    ids=[
        "cut",
        "touching",
        "a scribble",
        "a decimal point",
        "a minus sign",
        "a doubled stroke",
        "an X",
        "a plus sign",
        "an N",
        "a scrap that is like a short 1",
    ],
)
def test_what_may_be_misread_gets_a_warning_that_names_the_picture(strokes, doubt):
    with pytest.warns(UserWarning, match=f"^sum.png has .*{doubt}") as caught:
        prepare_digits(drawn(*strokes, size=(200, 120)), "sum.png")
    assert caught[0].filename == __file__


def test_a_ring_around_a_digit_is_not_read_as_a_0():
    picture = drawn(moved(SEVEN, 60, 45), size=(200, 220), pen=4)
    ImageDraw.Draw(picture).ellipse((30, 15, 175, 205), outline=255, width=4)
    with pytest.warns(UserWarning, match="one mark inside another"):
        writing = writing_in(picture, "A ring")
    assert set(writing.unreadable) == set(writing.marks)


@pytest.mark.parametrize("digit", "235")
def test_a_digit_in_outline_is_not_cut_into_two(digit):
    picture = Image.new("L", (200, 220))
    ImageDraw.Draw(picture).text((45, 10), digit, 255, font_size=170, stroke_width=9)
    ImageDraw.Draw(picture).text((45, 10), digit, 0, font_size=170, stroke_width=6)
    with pytest.warns(UserWarning, match="a scribble"):
        assert len(prepare_digits(picture)) == 1


def test_a_word_gets_a_warning():
    picture = Image.new("L", (300, 120), 255)
    ImageDraw.Draw(picture).text((30, 20), "sees", 0, font_size=70)
    with pytest.warns(UserWarning, match="perhaps a letter"):
        prepare_digits(picture)


def test_prepare_digit_warns_of_several():
    with pytest.warns(UserWarning, match="2 digits, not one"):
        image = ml.prepare_digit(drawn(SEVEN, moved(ONE, 120), size=(200, 120)))
    np.testing.assert_array_equal(image, ml.prepare_digit(drawn(SEVEN, size=(200, 120))))


@pytest.mark.parametrize("ruling", ["", "lined", "squared"])
@pytest.mark.parametrize("scale", [0.4, 1])
def test_a_page_with_nothing_written_is_blank(ruling, scale):
    generator = np.random.default_rng(0)
    sheet = photos.page(Image.new("L", (1, 1)), generator, (960, 840), ruling)
    with pytest.raises(ml.MnistlabError, match="blank"):
        prepare_digits(photos.photograph(sheet, generator, scale=scale, turn=15))


def test_a_page_of_too_many_marks_is_refused_rather_than_read_in_part():
    seven = np.asarray(drawn(moved(SEVEN, scale=0.3), size=(30, 40), pen=2))
    with pytest.raises(ml.MnistlabError, match="over 600 marks"):
        prepare_digits(np.tile(seven, (25, 25)))


def test_patches_join_at_corners_and_not_around_the_edge():
    mask = np.array([[1, 0, 1, 0, 1], [1, 0, 1, 0, 0], [0, 1, 0, 0, 1], [0, 0, 0, 0, 1]], bool)
    assert [patch.tolist() for patch in patches(mask)] == [
        [[0, 0], [0, 2], [1, 0], [1, 2], [2, 1]],
        [[2, 4], [3, 4]],
        [[0, 4]],
    ]

from itertools import pairwise

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

import mnistlab as ml
from mnistlab.exercises.ipynb.worked import lessons
from mnistlab.widgets import DrawingPad
from mnistlab.workbook.copies import student_copy
from tests.released.support import unpack
from tests.support import noise
from tests.widgets.support import ask

IMAGES = ml.load().test.images[:6]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def sitting(remember=True):
    return DrawingPad(lambda images: np.ones((len(images), 10)), prepare=False, remember=remember)


def keep(pad, *labels):
    """Keep the image with each of these numbers, under that label."""
    for label in labels:
        ask(pad, "draw", IMAGES[label].tobytes(), side=28, finished=False)
        assert ask(pad, "keep", label=label) is None
    return pad


def labels_of(pad):
    return [label for _, label in pad.drawings]


def save_as_lesson_nine(number, images, labels):
    ml.write_idx(f"my-images-{number}.idx", np.array(images, np.uint8))
    ml.write_idx(f"my-labels-{number}.idx", np.array(labels, np.uint8))


def test_drawings_add_up_over_sittings_without_being_saved():
    keep(sitting(), 0, 1)
    keep(sitting(), 2)
    pad = sitting()
    assert labels_of(pad) == [0, 1, 2]
    np.testing.assert_array_equal([image for image, _ in pad.drawings], IMAGES[:3])
    assert sitting(remember=False).drawings == []


def test_overlapping_saves_give_each_drawing_once():
    pad = sitting(remember=False)
    for label in (0, 1):
        keep(pad, label).save()
    save_as_lesson_nine(1, IMAGES[1:3], [1, 2])
    save_as_lesson_nine(2, IMAGES[1:4], [1, 2, 3])
    assert labels_of(sitting()) == [0, 1, 2, 3]


def change(pad, position, action, **details):
    ask(pad, "choose", position=position)
    assert ask(pad, action, **details) is None
    return pad


@pytest.mark.parametrize("remember", [True, False])
def test_any_drawing_is_removed_or_relabelled_for_good_though_its_copies_are_untouched(remember):
    pad = keep(sitting(remember), 0, 1, 2, 3)
    saved = pad.save()
    save_as_lesson_nine(1, IMAGES[:4], [0, 1, 2, 3])
    change(change(pad, 1, "remove"), 0, "relabel", label=9)
    assert labels_of(pad) == labels_of(sitting()) == [9, 2, 3]
    assert ml.load(saved).train.labels.tolist() == [0, 1, 2, 3]
    assert labels_of(keep(sitting(), 1)) == [9, 2, 3, 1]


def test_a_pad_that_neither_remembers_nor_saves_writes_nothing(folder):
    pad = change(change(keep(sitting(remember=False), 0, 1), 0, "relabel", label=9), 1, "remove")
    assert (labels_of(pad), list(folder.iterdir())) == ([9], [])
    assert "No drawing is chosen" in ask(change(pad, 0, "remove"), "remove")


def test_the_thumbnails_follow_the_chosen_drawing():
    save_as_lesson_nine(1, noise(30, 28, 28), range(30))
    pad = sitting()
    for by, first, chosen in (0, 24, 29), (-12, 12, 17), (-30, 0, 0), (12, 12, 12):
        ask(pad, "move", by=by)
        labels = [tile["label"] for tile in pad._kept["tiles"]]
        assert (labels, pad._kept["chosen"]) == (list(range(30))[first : first + 12], chosen)


def test_the_entries_of_released_versions_are_obeyed(folder):
    (folder / "my-drawings").mkdir()
    for name, number in ("1-label-7", 0), ("2-label-3", 1), ("3-discarded", 0):
        ml.write_idx(f"my-drawings/{name}.idx", IMAGES[number])
    assert labels_of(sitting()) == [3]


def with_symbols(*names):
    return DrawingPad(symbols=names, prepare=False, remember=True)


def test_symbols_come_back_by_name_and_apart_from_digits():
    keep(sitting(), 5)
    keep(with_symbols("../?", "0", "☺"), 0, 1, 2).save()
    pad = with_symbols("☺", "new", "../?")
    assert labels_of(pad) == [2, 0]
    assert pad._kept["count"].endswith("☺ (1), new (0), ../? (1)")
    assert pad._kept["problems"] == ["Still stored, but not among these symbols: 0 (1)."]
    change(change(pad, 0, "relabel", label=1), 1, "remove")
    assert labels_of(with_symbols("0", "new", "☺")) == [1, 0]
    assert labels_of(sitting()) == [5]
    assert ml.load("my-symbols").train.class_names == ("../?", "0", "☺")


def test_symbols_that_are_named_like_digits_are_not_saved_as_digits():
    keep(with_symbols("0", "1"), 1).save("my-digits")
    assert sitting().drawings == []


def test_two_pads_share_a_folder():
    first, second = sitting(), sitting()
    keep(first, 0)
    assert labels_of(keep(second, 1)) == [0, 1]


def test_the_first_editions_drawings_come_back_but_not_its_samples(folder, mnist):
    lesson = unpack("lessons", folder / "lessons") / "09_your_handwriting.ipynb"
    namespace = {"np": np, "pairwise": pairwise}
    for cell in nbformat.read(lesson, as_version=4).cells:
        if cell.id in ("09-012", "09-015", "09-016"):
            exec(cell.source, namespace)
    save_as_lesson_nine(3, *zip(*namespace["samples"], strict=True))
    unpack("learner", folder)
    images = [image for image, _ in sitting().drawings]
    np.testing.assert_array_equal(images, mnist.test.images[:3])


@pytest.mark.copies
def test_lesson_nine_uses_saved_drawings_and_says_so(folder, mnist):
    unpack("learner", folder)
    save_as_lesson_nine(1, mnist.test.images[2:5], mnist.test.labels[2:5])
    notebook = student_copy(lessons()["09_your_handwriting"])
    del notebook.cells[[cell.id for cell in notebook.cells].index("09-028") :]
    NotebookClient(notebook).execute(cwd=folder)
    printed = str([cell.get("outputs") for cell in notebook.cells])
    assert "using your drawings: 5 in all" in printed


def test_files_that_cannot_be_used_are_named_and_cost_no_others(folder):
    keep(sitting(), 0, 1)
    save_as_lesson_nine(1, IMAGES[:3], [1, 2])
    save_as_lesson_nine(2, noise(1, 5, 5), [1])
    (folder / "my-digits").mkdir()
    (folder / "my-drawings" / "1-label-0.idx").write_bytes(b"")
    pad = sitting()
    assert labels_of(pad) == [1]
    names = ["my-digits", "my-images-1.idx", "my-images-2.idx", "1-label-0.idx"]
    for name, problem in zip(names, pad._kept["problems"], strict=True):
        assert name in problem


def test_named_classes_do_not_mix_with_digits():
    keep(DrawingPad(np.ravel, prepare=False, class_names="ab"), 1).save()
    assert sitting().drawings == []
    with pytest.raises(ml.MnistlabError, match="other names"):
        DrawingPad(np.ravel, class_names="ab", remember=True)

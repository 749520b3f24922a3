import gzip
import io
import tarfile
import zipfile

import numpy as np
import pytest

import mnistlab as ml
from tests.sources.files import npz, png
from tests.support import (
    NAMES,
    TEST,
    TRAIN,
    assert_both_splits,
    assert_holds,
    four_files,
    idx_bytes,
    noise,
    write_files,
)

CLUTTER = {
    f"__MACOSX/._{NAMES[0]}": b"\0\5\26\7",
    f"._{NAMES[1]}": b"\0\5\26\7",
    ".DS_Store": b"\0\0\0\1Bud1",
    "README.txt": b"Digits",
}
LAYOUTS = {
    "dashed": four_files(),
    "dotted": four_files([name.replace("-idx", ".idx") for name in NAMES]),
    "bare": four_files(["train-images", "train-labels", "test-images", "test-labels"]),
    "capitals and a prefix": four_files([f"Mé set-{name.upper()}" for name in NAMES]),
    "folders named as files": four_files([f"{name}/{name}" for name in NAMES]),
    "packed beside unpacked": four_files([f"MNIST/raw/{name}" for name in NAMES])
    | four_files([f"MNIST/raw/{name}.gz" for name in NAMES], gzip.compress),
    "splits as folders": four_files(["train/images", "train/labels", "test/images", "test/labels"]),
    "names that mislead": four_files([NAMES[1], NAMES[0], NAMES[3], NAMES[2]]),
    "a second download": four_files([f"{NAMES[0]} (1).gz", *NAMES[1:]]),
}


def as_zip(folder, files):
    with zipfile.ZipFile(folder / "données.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return folder / "données.zip"


def as_tar(folder, files, mode="w:gz"):
    with tarfile.open(folder / "download", mode) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return folder / "download"


each_container = pytest.mark.parametrize("contain", [write_files, as_zip, as_tar])


@each_container
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_read_like_the_clean_files(layout, contain, tmp_path):
    assert_both_splits(ml.load(contain(tmp_path, LAYOUTS[layout] | CLUTTER)))


def test_an_archive_in_a_folder(tmp_path):
    as_zip(tmp_path, four_files())
    assert_both_splits(ml.load(tmp_path))
    assert list(ml.load(tmp_path, select="t10k")) == ["test"]


@pytest.mark.parametrize("contain", [as_zip, as_tar])
def test_nothing_is_unpacked_whatever_the_names(contain, tmp_path):
    (tmp_path / "inner").mkdir()
    archive = contain(tmp_path / "inner", four_files([f"../{name}" for name in NAMES]))
    assert_both_splits(ml.load(archive))
    assert sorted(tmp_path.rglob("*")) == [tmp_path / "inner", archive]


@pytest.mark.parametrize("contain", [as_zip, as_tar, lambda *given: as_tar(*given, "w")])
def test_a_cut_archive_never_loses_a_split_silently(contain, tmp_path):
    archive = contain(tmp_path, four_files())
    whole = archive.read_bytes().rstrip(b"\0")
    for length in range(128, len(whole) - 8, 128):
        archive.write_bytes(whole[:length])
        with pytest.raises(ml.MnistlabError):
            ml.load(archive)


@each_container
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({f"{NAMES[1]}.gz": idx_bytes(TRAIN[1][::-1])}, r"idx1-ubyte and .*ubyte.gz.*differ"),
        ({NAMES[1]: b"<html>"}, "train-labels-idx1-ubyte is a web page"),
        ({NAMES[0]: idx_bytes(TRAIN[0])[:-1]}, "cut short"),
        ({NAMES[1]: idx_bytes(TRAIN[1][:5])}, "counts differ"),
        ({NAMES[3]: None}, "t10k-images-idx3-ubyte has no file of labels"),
        (four_files([f"other-{name}" for name in NAMES]), "(?s)other-t.*-labels.*select="),
    ],
)
def test_trouble_is_explained(change, message, contain, tmp_path):
    files = {name: content for name, content in (four_files() | change).items() if content}
    with pytest.raises(ml.MnistlabError, match=message):
        ml.load(contain(tmp_path, files))


def test_pairs_of_equal_size_and_silent_names_are_not_guessed(tmp_path):
    write_files(tmp_path, dict(zip("abcd", map(idx_bytes, TRAIN + TRAIN), strict=True)))
    with pytest.raises(ml.MnistlabError, match="not clear"):
        ml.load(tmp_path)


def test_pairs_whose_names_give_no_split_are_not_told_apart_by_size(tmp_path):
    with pytest.raises(ml.MnistlabError, match="train and test in their names"):
        ml.load(write_files(tmp_path, four_files(["d.bin", "a.bin", "b.bin", "c.bin"])))
    for name, (images, labels) in {"part1": TRAIN, "part2": TEST}.items():
        write_files(tmp_path / "parts", {f"{name}.npz": npz(x=images, y=labels)})
    with pytest.raises(ml.MnistlabError, match=r"part1.*part2.*would both be the same split"):
        ml.load(tmp_path / "parts")


def test_column_vectors(tmp_path):
    columns = TRAIN[0].reshape(6, 784, 1), np.eye(10)[TRAIN[1]].reshape(6, 10, 1)
    np.savez(tmp_path / "a.npz", *columns)
    assert_holds(ml.load(tmp_path).train, TRAIN)
    assert_holds(ml.Dataset(*columns), TRAIN)


def test_a_missing_split_or_source(tmp_path):
    with pytest.raises(ml.MnistlabError, match="no images with labels"):
        ml.load(tmp_path)
    with pytest.raises(ml.MnistlabError, match=r"no file or folder.*fashion-mnist"):
        ml.load("fashion")
    data = ml.load(write_files(tmp_path, dict(list(four_files().items())[2:])))
    assert_holds(data.test, TEST)
    with pytest.raises(ml.MnistlabError, match="no train split"):
        _ = data.train


def test_emnist_is_undo_emnist_quirks(tmp_path):
    files = four_files([f"emnist-digits-{name}" for name in NAMES])
    stored = TRAIN[0].transpose(0, 2, 1), TRAIN[1] + 1, TEST[0].transpose(0, 2, 1), TEST[1] + 1
    files |= {f"emnist-letters-{n}": idx_bytes(a) for n, a in zip(NAMES, stored, strict=True)}
    data = ml.load(as_zip(tmp_path, files), select="letters")
    assert_both_splits(data)
    assert "".join(data.test.class_names) == "ABCDEFGHIJKLMNOPQRSTUVWXYZ"


@each_container
@pytest.mark.parametrize(("limit", "value"), [("archive_members", 3), ("unpacked_bytes", 4000)])
def test_limits(limit, value, contain, tmp_path, monkeypatch):
    monkeypatch.setattr(ml.limits, limit, value)
    with pytest.raises(ml.MnistlabError, match=f"limits.{limit}"):
        ml.load(contain(tmp_path, four_files()))


@pytest.mark.parametrize("store", [np.asarray, np.asfortranarray, lambda a: a.reshape(len(a), -1)])
def test_keras_npz(store, tmp_path):
    keys = ["x_train", "y_train", "x_test", "y_test"]
    np.savez_compressed(
        tmp_path / "m.npz", **dict(zip(keys, map(store, TRAIN + TEST), strict=True))
    )
    assert_both_splits(ml.load(tmp_path / "m.npz"))


def test_pickles_are_refused(tmp_path):
    np.savez(tmp_path / "m.npz", x_train=np.array([{}]), y_train=[0])
    (tmp_path / "mnist.pkl.gz").write_bytes(gzip.compress(b"\x80\x02]q\x01."))
    for name in ("m.npz", "mnist.pkl.gz"):
        with pytest.raises(ml.MnistlabError, match="Pickles are not opened"):
            ml.load(tmp_path / name)


@each_container
def test_pictures_by_class(contain, tmp_path):
    images = noise(4, 32, 20)
    names = ["train/cat/a.PNG", "train/cat/b.png", "train/dog/a.png", "test/dog/a.png"]
    files = {f"pets/{name}": png(image) for name, image in zip(names, images, strict=True)}
    data = ml.load(contain(tmp_path, files | {"pets/train/cat/.hidden.png": b"x"} | CLUTTER))
    assert data.class_names == ("cat", "dog")
    assert_holds(data.train, (images[:3], [0, 0, 1]))
    assert_holds(data.test, (images[3:], [1]))


def test_numbered_and_empty_class_folders_keep_their_numbers(tmp_path):
    write_files(tmp_path, {"10/a.png": png(noise(4, 4)), "2/a.png": png(noise(4, 4))})
    (tmp_path / "11").mkdir()
    data = ml.load(tmp_path)
    assert (data.train.labels.tolist(), len(data.class_names)) == ([10, 2], 12)


@pytest.mark.parametrize(("content", "message"), [(b"heic", "PNG"), (png(noise(5, 4)), "prepare")])
def test_a_bad_picture_is_named_and_not_skipped(content, message, tmp_path):
    write_files(tmp_path, {"0/a.png": png(noise(4, 4)), "1/b.heic": content})
    with pytest.raises(ml.MnistlabError, match=f"b.heic.*{message}"):
        ml.load(tmp_path)


def test_every_bad_picture_is_counted(tmp_path):
    write_files(tmp_path, {f"{n % 2}/{n}.png": b"no picture" for n in range(9)})
    with pytest.raises(ml.MnistlabError, match=r"(?s)9 pictures cannot be read.*0\.png.*4\.png"):
        ml.load(tmp_path)


def test_pictures_of_16_bits_are_read_as_stored_however_dark(tmp_path):
    images = noise(2, 4, 4).astype("uint16") * np.array([16, 1], "uint16")[:, None, None]
    write_files(tmp_path, {f"{n}/a.png": png(image) for n, image in enumerate(images)})
    assert_holds(ml.load(tmp_path, pixel_range=(0, 4095)).train, (images, [0, 1]))

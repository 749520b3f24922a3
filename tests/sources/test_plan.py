"""Which file gets which role, in the layouts that people have."""

import gzip
import json
import random
import warnings

import numpy as np
import pytest

import mnistlab as ml
from mnistlab.handwriting.model_input import read_picture
from mnistlab.sources.loader import load_images
from tests.sources.files import csv, npy, npz, pictures, png, zipped
from tests.support import assert_holds, idx_bytes, noise, write_files

pytestmark = pytest.mark.filterwarnings("error")

CORNERLESS = np.r_[0, np.ones(62), 0].astype("uint8").reshape(8, 8)
SETS = {
    "train": (noise(12, 8, 8) * CORNERLESS, np.arange(12, dtype="uint8") * 2 % 3),
    "validation": (noise(6, 8, 8, seed=1) * CORNERLESS, np.arange(6, dtype="uint8") % 3),
    "test": (noise(9, 8, 8, seed=2) * CORNERLESS, np.arange(9, dtype="uint8") % 3),
}
TRAIN, VALIDATION, TEST = SETS.values()
PLOT = png(noise(20, 30))

FORMS = {
    "idx": lambda name, images, labels: {
        f"{name}-images-idx3-ubyte.gz": gzip.compress(idx_bytes(images)),
        f"{name}-labels-idx1-ubyte": idx_bytes(labels),
    },
    "npy": lambda name, images, labels: {
        f"X_{name}.npy": npy(images.reshape(len(images), -1)),
        f"y_{name}.npy": npy(np.eye(3)[labels]),
    },
    "npz": lambda name, images, labels: {f"{name}.npz": npz(images=images, labels=labels[:, None])},
    "csv": lambda name, images, labels: {f"{name}.csv": csv(images, labels)},
    "bare csv": lambda name, images, labels: {f"{name}.CSV": csv(images, labels, False, True)},
    "two csv": lambda name, images, labels: {
        f"x_{name}.csv": csv(images, header=False),
        f"y_{name}.csv": "\n".join(map(str, labels)).encode(),
    },
    "csv in a folder": lambda name, images, labels: {f"{name}/data.csv": csv(images, labels)},
    "pictures": lambda name, *examples: pictures(name + "/{}", *examples),
    "doubled folders": lambda name, *examples: pictures(f"{name}/{name}/{{}}", *examples),
    "class above split": lambda name, *examples: pictures("{}/" + name, *examples),
    "zipped pictures": lambda name, *examples: {f"{name}.zip": zipped(pictures("{}", *examples))},
}
SPELLINGS = [
    ("train", "val", "test"),
    ("train_set", "validation_set", "test_set"),
    ("training-images", "valid-images", "testing-images"),
    ("mnist_train", "mnist_val", "mnist_test"),
    ("trainingSet", "ValidationSet", "testSet"),
    ("trainset", "devset", "testset"),
    ("Train Data", "Val Data", "Test Data"),
    ("digits.train", "digits.valid", "digits.t10k"),
]
STRAYS = {
    "docs/a.png": PLOT,
    "figures/b.png": PLOT,
    "cover.png": PLOT,
    "About_files/logo.png": PLOT,
    "k49_classmap.csv": b"index,codepoint,char\n0,U+3042,a\n1,U+3044,i\n",
    "sample_submission.csv": b"ImageId,Label\n1,0\n2,0\n",
    "train_log.csv": b"epoch,loss\n1,0.5\n",
    "scores.csv": b"1,90\n2,95\n",
    "train.py": b"import numpy",
    "test.txt": b"hello",
    "LICENSE": b"MIT",
    "train.csv:Zone.Identifier": b"[ZoneTransfer]",
    "train-images-idx3-ubyte.gz.crdownload": idx_bytes(TRAIN[0])[:99],
    "test.csv.part": csv(*TEST)[:400],
    "~$train.csv": b"\5owner",
    "Thumbs.db": b"\xd0\xcf\x11\xe0",
    "notes.xlsx": zipped({"[Content_Types].xml": b""}),
    "model.pkl": b"\x80\x04.",
    "backup.zip": b"PK\3\4 broken",
    "mean.npy": npy(TRAIN[0].mean(axis=0)),
    "predictions.npy": npy(TEST[1]),
    "weights.npz": npz(w=np.ones((64, 3)), b=np.ones(3)),
}


def layout(form, names, sets=SETS):
    files = {}
    for split, name in zip(SETS, names, strict=True):
        files |= FORMS[form](name, *sets[split]) if split in sets else {}
    return files


def assert_is(data, sets=SETS):
    assert list(data) == list(sets)
    for split, examples in sets.items():
        assert_holds(data[split], examples)


@pytest.fixture
def load(tmp_path):
    return lambda files, **options: ml.load(write_files(tmp_path, files), **options)


@pytest.mark.parametrize("names", SPELLINGS, ids=lambda names: names[0])
@pytest.mark.parametrize("form", ["idx", "csv", "pictures"])
def test_split_names_however_spelled(form, names, load):
    assert_is(load(layout(form, names)))


@pytest.mark.parametrize("form", FORMS)
def test_other_files_beside_the_data(form, load):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Left out: pictures such as About_files")
        data = load(layout(form, SPELLINGS[0]) | STRAYS)
    assert_is(data)
    assert "ignored" in data.plan_summary


@pytest.mark.parametrize("seed", range(100))
def test_a_random_layout_loads_as_itself_or_is_refused(seed, tmp_path):
    chance = random.Random(seed)
    sets = {split: SETS[split] for split in SETS if split == "train" or chance.random() < 0.7}
    case = chance.choice([str, str.upper, str.lower, str.title])
    names = [case(name) for name in chance.choice(SPELLINGS)]
    is_foreign = chance.random() < 0.15 and len(sets) > 1
    names = ["lernen", "wahl", "probe"] if is_foreign else names
    form = chance.choice(list(FORMS))
    wrapper = chance.choice(["", "data/", "Mes données/raw/", "archive (1)/"])
    files = {wrapper + name: content for name, content in layout(form, names, sets).items()}
    files |= {name: STRAYS[name] for name in chance.sample(list(STRAYS), chance.randrange(6))}
    files = dict(chance.sample(list(files.items()), len(files)))
    source = tmp_path / chance.choice(["", "test/", "kmnist/"]) / "mine"
    if chance.random() < 0.3:
        write_files(source.parent, {"mine.zip": zipped(files)})
        source = source.with_suffix(".zip")
    else:
        write_files(source, files)

    with warnings.catch_warnings(action="ignore"):
        if is_foreign:
            with pytest.raises(ml.MnistlabError, match=r"select=|label_column="):
                ml.load(source)
            return
        data = ml.load(source)
    assert_is(data, sets)
    assert set(data.class_names) <= set("0123456789")


@pytest.mark.parametrize("keys", ["{}_images {}_labels", "x_{} y_{}", "{}X {}Y", "x{} y{}"])
def test_a_validation_split_in_an_npz(keys, load):
    arrays = {}
    for name, (images, labels) in zip(SPELLINGS[0], SETS.values(), strict=True):
        arrays |= dict(zip(keys.format(name, name).split(), (images, labels[:, None]), strict=True))
    data = load({"organ.npz": npz(**arrays, test_ids=np.arange(9))})
    assert_is(data)
    assert data.validation is data["validation"]


def test_a_lone_validation_split_is_not_handed_out_for_training(load):
    data = load({"val.csv": csv(*VALIDATION)})
    assert_holds(data.validation, VALIDATION)
    with pytest.raises(ml.MnistlabError, match="no train split, only validation"):
        _ = data.train


@pytest.mark.parametrize(
    "names",
    [("bus", "car", "train"), ("contest", "latest", "trainer"), ("bus", "test_tube", "train")],
)
@pytest.mark.parametrize("folder", ["{}", "train/{}"])
def test_a_class_may_be_called_train(folder, names, load):
    files = pictures(folder, TRAIN[0], np.array(names)[TRAIN[1]])
    is_in_doubt = folder == "{}" and "train" in names
    if is_in_doubt:
        with pytest.raises(ml.MnistlabError, match="label_column="):
            load(files)
    data = load(files, label_column="last" if is_in_doubt else None)
    assert data.class_names == names
    assert_is(data, {"train": TRAIN})


def test_folders_that_could_be_splits_or_classes_are_asked_about(load):
    files = pictures("lernen/{}", *TRAIN) | pictures("probe/{}", *TEST)
    with pytest.raises(ml.MnistlabError, match=r"lernen/0/0.png is its class.*label_column"):
        load(files)
    assert load(files, label_column="first").class_names == ("lernen", "probe")
    assert load(files, label_column="last").class_names == ("0", "1", "2")


@pytest.mark.parametrize(
    "folders",
    [("train", "test"), ("train_set/images", "test_set/images"), ("dev/train", "dev/test")],
)
def test_splits_without_class_folders_never_become_classes(folders, load):
    with pytest.raises(ml.MnistlabError, match="subfolder for each class"):
        load(pictures(folders[0], *TRAIN) | pictures(folders[1], *TEST))


@pytest.mark.parametrize("stray", ["a.png", "digits/a.png"])
def test_a_picture_above_the_classes_is_left_out(stray, load):
    data = load(pictures("digits/{}", *TRAIN) | {stray: PLOT})
    assert_is(data, {"train": TRAIN})
    assert f"ignored {stray}" in data.plan_summary


@pytest.mark.parametrize("stray", ["docs/a.png", "digits/0/more/a.png"])
def test_class_folders_that_are_not_side_by_side_are_asked_about(stray, load):
    with pytest.raises(ml.MnistlabError, match=r"label_column=.*select="):
        load(pictures("digits/{}", *TRAIN) | {stray: PLOT})


@pytest.mark.parametrize("test", [{"test.csv": csv(TEST[0])}, pictures("test/images", *TEST)])
def test_a_test_split_without_labels(test, load, tmp_path):
    with pytest.warns(UserWarning, match="no test split.*no labels"):
        assert_is(load(pictures("train/{}", *TRAIN) | test), {"train": TRAIN})
    np.testing.assert_array_equal(load_images(tmp_path).dataset.images, TEST[0])


@pytest.mark.parametrize(
    "copy",
    [
        {"train (1).csv": csv(*TRAIN)},
        {"train - Copy.csv": csv(*TRAIN)},
        {"train.npz": npz(x=TRAIN[0], y=TRAIN[1])},
        {"train.zip": zipped({"train.csv": csv(*TRAIN)})},
    ],
)
def test_copies_that_agree(copy, load):
    assert_is(load({"train.csv": csv(*TRAIN)} | copy), {"train": TRAIN})


@pytest.mark.parametrize(
    ("rival", "message"),
    [
        ({"train (1).csv": csv(*TEST)}, "they differ.*select="),
        ({"train_small.csv": csv(*TEST)}, "(?s)train_small.csv.*select="),
        (pictures("train/{}", *TEST), "(?s)pictures such as.*select="),
        ({"test.csv": b"<html>"}, "test.csv is a web page"),
        ({"test.zip": b"PK\3\4"}, "test.zip is cut short"),
        ({"test.csv": csv(*TEST)[:-20]}, "Row 10 .*is short"),
    ],
)
def test_doubt_and_damage_are_refused(rival, message, load):
    with pytest.raises(ml.MnistlabError, match=message):
        load({"train.csv": csv(*TRAIN)} | rival)


def test_data_that_is_left_out_is_mentioned(load):
    with pytest.warns(UserWarning, match="Left out: extra.csv.*select="):
        assert_is(load({"train.csv": csv(*TRAIN), "extra.csv": csv(*TEST)}), {"train": TRAIN})


def test_a_name_without_a_split_is_never_the_test_split_in_silence(load):
    files = {"train.csv": csv(*TRAIN), "backup.npz": npz(x=TRAIN[0], y=TRAIN[1])}
    with pytest.warns(UserWarning, match="Left out: backup.npz"):
        assert list(load(files)) == ["train"]


@pytest.mark.parametrize("form", ["idx", "csv", "pictures"])
def test_the_nearest_split_name_wins(form, load):
    assert_is(load(layout(form, [f"test project/{name}" for name in SPELLINGS[0]])))


@pytest.mark.parametrize(
    ("name", "header", "row"),
    [
        ("labels.csv", "file,label", "{0}.png,{1}"),
        ("labels.txt", "", "photos\\{0}.png;{1}"),
        ("train.csv", "Class,id", "{1},{0}"),
        ("labels.csv", ",path,digit", "{2},./photos/{0}.png,{1}"),
    ],
)
def test_pictures_are_paired_with_a_table_of_their_names(name, header, row, load):
    rows = [row.format(n, label, 11 - n) for n, label in enumerate(TRAIN[1])][::-1]
    files = pictures("photos", *TRAIN)
    assert_is(load(files | {name: "\n".join([header, *rows]).encode()}), {"train": TRAIN})
    wrongs = [(rows * 2, "not one picture"), (rows[1:], "no label for .*11.png")]
    for wrong, message in wrongs[:1] if name == "train.csv" else wrongs:
        with pytest.raises(ml.MnistlabError, match=message):
            load(files | {name: "\n".join([header, *wrong]).encode()})


def test_a_table_for_each_split_divides_one_folder_of_pictures(load):
    images, labels = (np.concatenate(both) for both in zip(TRAIN, TEST, strict=True))
    rows = [f"{number}.png,{label}\n" for number, label in enumerate(labels)]
    tables = {"train.csv": rows[:12], "test.csv": rows[12:]}
    tables = {name: "".join(["file,label\n", *own]).encode() for name, own in tables.items()}
    assert_is(load(pictures("images", images, labels) | tables), {"train": TRAIN, "test": TEST})


def test_a_by_product_never_stands_in_for_unreadable_data(load):
    with pytest.raises(ml.MnistlabError, match="MATLAB"):
        load({"digits.mat": b"MATLAB 5.0", "scores.csv": b"y,p0\n1,90\n"})


def test_damaged_text_in_an_array(load):
    labels = npy(["cat"] * 12)[:-4] + b"\xff" * 4
    with pytest.raises(ml.MnistlabError, match="not Unicode"):
        load({"x.npy": npy(TRAIN[0]), "y.npy": labels})


def test_splits_of_different_datasets_are_not_joined(load):
    with pytest.raises(ml.MnistlabError, match="different datasets"):
        load({"mnist_train.csv": csv(*TRAIN), "fashion-mnist_test.csv": csv(*TEST)})


@pytest.mark.parametrize("form", ["pictures", "csv", "npz"])
def test_spellings_of_one_class(form, load):
    train, test = np.array(["cat", "dog", "fox"]), np.array(["CAT", "dog", "fox"])
    sets = {"train": (TRAIN[0], train[TRAIN[1]]), "test": (TEST[0], test[TEST[1]])}
    with pytest.warns(UserWarning, match="'CAT' is taken as another spelling of the class 'cat'"):
        data = load(layout(form, SPELLINGS[0], sets))
    assert data.class_names == ("cat", "dog", "fox")
    assert_is(data, {"train": TRAIN, "test": TEST})


@pytest.mark.parametrize("names", [["a", "b", "c"], {"2": "c", "0": "a", "1": "b"}])
def test_the_file_of_class_names(names, load):
    files = {"train.csv": csv(*TRAIN), "class_names.json": json.dumps(names).encode()}
    assert load(files, select="train").class_names == ("a", "b", "c")


@pytest.mark.parametrize(
    ("folder", "source", "first_class"),
    [
        ("fashion-mnist/notes/my-digits", "fashion-mnist/notes/my-digits", "0"),
        ("fashion-mnist/notes/my-digits", "fashion-mnist", "0"),
        ("fashion-mnist/data", "fashion-mnist/data", "0"),
        ("kmnist-notes", "kmnist-notes", "0"),
        ("FashionMNIST/raw", "FashionMNIST", "T-shirt/top"),
        ("data/KMNIST/raw", "data", "o"),
    ],
)
def test_names_come_from_the_source_alone(folder, source, first_class, tmp_path):
    write_files(tmp_path / folder, FORMS["idx"]("train", *TRAIN))
    data = ml.load(tmp_path / source)
    assert (data.class_names[0], bool(data.credit)) == (first_class, first_class != "0")


@pytest.mark.parametrize("form", ["idx", "npz", "csv", "bare csv"])
@pytest.mark.parametrize(("name", "first"), [("emnist-letters", 1), ("EMNIST_Digits", 0)])
def test_a_catalogue_set_in_another_form(name, first, form, load, mnist):
    images, labels = mnist.test.images[:30], mnist.test.labels[:30].astype("uint8")
    data = load(FORMS[form](f"{name}-train", images.transpose(0, 2, 1), labels + first))
    assert_holds(data.train, (images, labels))
    assert (data.class_names[1], "turned" in data.plan_summary) == ("1B"[first], True)


def test_emnist_that_was_set_right_is_not_turned_again(load, mnist):
    upright = mnist.test.images[:30], mnist.test.labels[:30]
    files = {f"emnist-{name}-train.csv": csv(*upright) for name in ("digits", "letters")}
    assert_holds(load(files, select="digits").train, upright)
    with pytest.warns(UserWarning, match="not turned"):
        assert_holds(load(files, select="letters").train, upright)


@pytest.mark.parametrize("form", ["npz", "csv"])
@pytest.mark.parametrize("top", [1, 16])
def test_the_splits_share_a_range_that_is_said_once(top, form, load):
    sets = {"train": (TRAIN[0] % (top + 1), TRAIN[1]), "test": (TEST[0] % top, TEST[1])}
    files = layout(form, SPELLINGS[0], sets)
    with pytest.warns(UserWarning, match=f"taken as 0..{top}") as caught:
        data = load(files)
    assert (len(caught), data.test.pixel_range, data.train.features().max()) == (1, (0, top), 1)
    assert load(files, pixel_range=(0, 20)).test.pixel_range == (0, 20)


def test_a_split_that_is_already_scaled_is_not_scaled_again(load):
    arrays = npz(x_train=TRAIN[0] / 255, y_train=TRAIN[1], x_test=TEST[0], y_test=TEST[1])
    data = load({"a.npz": arrays})
    assert (data.train.pixel_range, data.test.pixel_range) == ((0, 1), (0, 255))


def test_faint_bytes_are_pointed_out(load):
    data = load({"a.csv": csv(TRAIN[0] // 16, TRAIN[1])})
    assert (data.train.pixel_range, "at most 15 of 255" in data.plan_summary) == ((0, 255), True)


def test_tables_of_fractions(load):
    assert np.allclose(load({"a.csv": csv(TRAIN[0] / 255, TRAIN[1])}).train.images, TRAIN[0] / 255)
    signed = load({"a.csv": csv(TRAIN[0] / 127.5 - 1, TRAIN[1])}, pixel_range=(-1, 1))
    np.testing.assert_allclose(signed.train.features("nhw"), TRAIN[0] / 255, atol=1e-6)


@pytest.mark.parametrize(
    "files",
    [
        {"test.csv": csv(TEST[0])},
        {"test.csv": csv(TEST[0], header=False)},
        {"test.csv": csv(*TEST)},
        {"t10k-images.gz": gzip.compress(idx_bytes(TEST[0]))},
        {"flat.npy": npy(TEST[0].reshape(9, -1))},
        {"a.npz": npz(x_train=TRAIN[0], y_train=TRAIN[1], x_test=TEST[0])},
        {"a.zip": zipped(pictures(".", *TEST))},
    ],
)
def test_images_with_or_without_labels(files, tmp_path):
    found = load_images(write_files(tmp_path, files) / min(files))
    np.testing.assert_array_equal(found.dataset.images, TEST[0])
    assert (len(set(found.ids)), found.dataset.pixel_range) == (9, (0, 255))


@pytest.mark.parametrize(("prepare", "preparation"), [(False, "grey"), (True, "digit")])
def test_one_picture_is_read_as_load_reads_it(prepare, preparation, load, mnist, tmp_path):
    files = pictures("{}", 255 - mnist.test.images[:3].repeat(3, 1).repeat(3, 2), [7, 2, 1])
    with warnings.catch_warnings(action="ignore"):
        data = load(files, prepare=prepare).train
        image = read_picture(tmp_path / "7" / "0.png", data.sample(2).preparation)
    assert data.preparation == preparation
    np.testing.assert_array_equal(image, data.images[0])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.mat", b"MATLAB 5.0 MAT-file", "MATLAB.*loadmat.*savez"),
        ("a.mat", b"MATLAB 7.3 MAT-file", "HDF5.*h5py.File.*savez"),
        ("train.h5", b"\x89HDF\r\n\x1a\n", "HDF5.*h5py.File.*savez"),
        ("train-00000", b"PAR1\x15\x04", "Parquet.*read_parquet.*to_csv"),
        ("a.arff", b"% About\n" * 99 + b"@RELATION digits", "ARFF.*loadarff.*to_csv"),
        ("a.txt", b"% About\n\n@relation digits", "ARFF"),
        ("mnist.bz2", gzip.compress(b"5 153:3 154:18 155:18\n"), "LIBSVM.*svmlight.*savez"),
        ("a.xlsx", zipped({"[Content_Types].xml": b"", "xl/a.png": PLOT}), "xlsx.*read_excel"),
        ("a.csv", zipped({"docProps/app.xml": b""}), "xlsx.*read_excel"),
        ("training.pt", zipped({"training/data.pkl": b"\x80\2."}), "PyTorch.*torch.load"),
        ("a.7z", b"7z\xbc\xaf'\x1c", "7-Zip.*Unpack"),
        ("a.npz", npz(x_train=noise(2, 4, 4, 3), y_train=[0, 1]), "colour.*axis=3.*savez"),
        ("a.npz", npz(images=noise(2, 3, 8, 8), labels=[0, 1]), "colour.*axis=1.*savez"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_forms_that_are_not_read_are_named(name, content, message, tmp_path):
    write_files(tmp_path, {name: content})
    for source in (tmp_path / name, tmp_path):
        with pytest.raises(ml.MnistlabError, match=f"(?s){message}"):
            ml.load(source)


def test_unpacking_the_splits_shows_the_right_call(load):
    train, test = load({"train.csv": csv(*TRAIN), "test.csv": csv(*TEST)})
    assert (train, test) == ("train", "test")
    with pytest.raises(AttributeError, match=r"train, test = data\.train, data\.test"):
        _ = train.images
    with pytest.raises(ml.MnistlabError, match=r"data\.train"):
        ml.train(ml.MLP([64, 3]), train)


def test_one_stray_label(load):
    with pytest.warns(UserWarning, match="9999, first at example 11, so 9,996 of") as caught:
        load({"a.csv": csv(TRAIN[0], [*TRAIN[1][:11], 9999])}).train.split(2)
    assert len(caught) == 1

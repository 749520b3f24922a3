"""The datasets that `load` knows by name: where they are, whose they are, and their quirks."""

import re
import string
from dataclasses import dataclass, field

from mnistlab.data import bundled
from mnistlab.sources.formats.hints import family_in


@dataclass(frozen=True)
class Published:
    """A dataset as its authors publish it. `files` maps each name to its checksum."""

    class_names: tuple[str, ...]
    credit: str
    folder: str = ""
    mirrors: tuple[str, ...] = ()
    files: dict[str, str] = field(default_factory=dict)


def _four_files(*checksums: str) -> dict[str, str]:
    names = [
        f"{split}-{role}-ubyte.gz"
        for split in ("train", "t10k")
        for role in ("images-idx3", "labels-idx1")
    ]
    return {name: f"sha256:{checksum}" for name, checksum in zip(names, checksums, strict=True)}


def _emnist(classes: str) -> Published:
    return Published(
        tuple(classes),
        "EMNIST: Cohen, Afshar, Tapson and van Schaik, arXiv:1702.05373. No licence is stated.",
        "emnist",
        ("https://biometrics.nist.gov/cs_links/EMNIST/",),
        {"gzip.zip": "sha256:fb9bb67e33772a9cc0b895e4ecf36d2cf35be8b709693c3564cea2a019fcda8e"},
    )


_VAGUE = re.compile(r"\d*|arr|gzip|csv|png")
_MERGED = string.digits + string.ascii_uppercase + "abdefghnqrt"

CATALOGUE = {
    "mnist": Published(tuple(string.digits), bundled.CREDIT),
    "fashion-mnist": Published(
        (
            "T-shirt/top",
            "Trouser",
            "Pullover",
            "Dress",
            "Coat",
            "Sandal",
            "Shirt",
            "Sneaker",
            "Bag",
            "Ankle boot",
        ),
        "Fashion-MNIST: Xiao, Rasul and Vollgraf (Zalando), arXiv:1708.07747. MIT licence.",
        "fashion-mnist",
        (
            "https://storage.googleapis.com/tensorflow/tf-keras-datasets/",
            "https://raw.githubusercontent.com/zalandoresearch/fashion-mnist/master/data/fashion/",
            "http://fashion-mnist.s3-website.eu-central-1.amazonaws.com/",
        ),
        _four_files(
            "3aede38d61863908ad78613f6a32ed271626dd12800ba2636569512369268a84",
            "a04f17134ac03560a47e3764e11b92fc97de4d1bfaf8ba1a3aa29af54cc90845",
            "346e55b948d973a97e58d2351dde16a484bd415d4595297633bb08f03db6a073",
            "67da17c76eaffca5446c3361aaab5c3cd6d1c2608764d35dfb1850b086bf8dd5",
        ),
    ),
    "kmnist": Published(
        ("o", "ki", "su", "tsu", "na", "ha", "ma", "ya", "re", "wo"),
        "KMNIST: CODH, from NIJL's Kuzushiji Dataset; Clanuwat et al., arXiv:1812.01718. "
        "CC BY-SA 4.0.",
        "kmnist",
        ("http://codh.rois.ac.jp/kmnist/dataset/kmnist/",),
        _four_files(
            "51467d22d8cc72929e2a028a0428f2086b092bb31cfb79c69cc0a90ce135fde4",
            "e38f9ebcd0f3ebcdec7fc8eabdcdaef93bb0df8ea12bee65224341c8183d8e17",
            "edd7a857845ad6bb1d0ba43fe7e794d164fe2dce499a1694695a792adfac43c5",
            "20bb9a0ef54c7db3efc55a92eef5582c109615df22683c380526788f98e42a1c",
        ),
    ),
    "qmnist": Published(
        tuple(string.digits),
        "QMNIST: Yadav and Bottou, arXiv:1905.10498. BSD-style licence.",
        "qmnist",
        ("https://raw.githubusercontent.com/facebookresearch/qmnist/master/",),
        {
            "qmnist-train-images-idx3-ubyte.gz": "md5:ed72d4157d28c017586c42bc6afe6370",
            "qmnist-train-labels-idx2-int.gz": "md5:0058f8dd561b90ffdd0f734c6a30e5e4",
            "qmnist-test-images-idx3-ubyte.gz": "md5:1394631089c404de565df7b7aeaf9412",
            "qmnist-test-labels-idx2-int.gz": "md5:5b5b05890a5e13444e108efe57b788aa",
        },
    ),
    "emnist-byclass": _emnist(string.digits + string.ascii_uppercase + string.ascii_lowercase),
    "emnist-bymerge": _emnist(_MERGED),
    "emnist-balanced": _emnist(_MERGED),
    "emnist-letters": _emnist(string.ascii_uppercase),
    "emnist-digits": _emnist(string.digits),
    "emnist-mnist": _emnist(string.digits),
}


def recognise(folders: list[str], file: str) -> str:
    """The dataset that a file is named for. Only the nearest name that says anything counts."""
    for name in reversed([*folders, file]):
        family = "".join(word for word in family_in(name).split("-") if not _VAGUE.fullmatch(word))
        for known in CATALOGUE:
            # A folder may be called mnist, or kmnist-notes, whatever is kept in it.
            plain, is_file = known.replace("-", ""), name == file or name.endswith(".npz")
            if known == "mnist":
                matches = family == plain and name == file
            else:
                matches = family.startswith(plain) if is_file else family == plain
            if matches:
                return known
        if family not in ("", "fashion"):  # Its authors keep it in fashion-mnist/data/fashion.
            break
    return ""

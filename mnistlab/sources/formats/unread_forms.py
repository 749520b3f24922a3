"""Forms of dataset that mnistlab does not read, and how to convert each with its own library."""

import re

from mnistlab.errors import DataError
from mnistlab.idx.signatures import impostor

_ARRAYS = "numpy.savez('data.npz', images=data['X'], labels=data['y'])"
_TABLE = "table.to_csv('data.csv', index=False)"

# What it is, a pattern for its first bytes, and the lines that convert the file named {}.
_FORMS = (
    ("an HDF5 file", rb"\x89HDF|MATLAB 7\.3", "data = h5py.File({})", _ARRAYS),
    ("a MATLAB .mat file", rb"MATLAB ", "data = scipy.io.loadmat({}, squeeze_me=True)", _ARRAYS),
    ("a Parquet file", rb"PAR1", "table = pandas.read_parquet({})", _TABLE),
    ("an Arrow or Feather file", rb"ARROW1|FEA1", "table = pandas.read_feather({})", _TABLE),
    (
        "an Excel or OpenDocument spreadsheet (.xlsx, .xls or .ods)",
        rb"\xd0\xcf\x11\xe0|PK.{28}(\[Content_Types]|_rels/|docProps/|xl/|mimetype.*spreadsheet)",
        "table = pandas.read_excel({})",
        _TABLE,
    ),
    (
        "an ARFF file",
        rb"(?i:(\s*+%[^\n]*+\n)*+\s*@relation)",
        "rows = scipy.io.arff.loadarff({})[0]",
        "pandas.DataFrame(rows).astype(float).to_csv('data.csv', index=False)",
    ),
    (
        "a LIBSVM file",
        rb"(#[^\n]*\n)*[-+]?[\d.]+ +\d+:[-\d.e]+\s+\d+[: ]",
        "X, y = sklearn.datasets.load_svmlight_file({}, n_features=784)",
        "numpy.savez('data.npz', images=X.toarray(), labels=y)",
    ),
    (
        "a PyTorch file",
        rb"PK.{28}[^/]*/data\.pkl",
        "X, y = torch.load({}, weights_only=True)",
        "numpy.savez('data.npz', images=X, labels=y)",
    ),
)
_PACKED = {b"7z\xbc\xaf": "7-Zip", b"Rar!": "RAR", b"\x28\xb5\x2f\xfd": "Zstandard"}


def require_readable(name: str, head: bytes) -> None:
    """Refuse a file that is one of these forms, or is no data at all."""
    if cause := impostor(head) or unread_form(name, head):
        raise DataError(f"{name} {cause}")


def unread_form(name: str, head: bytes) -> str | None:
    """If `head` starts one of these forms, the rest of a sentence about the file called `name`."""
    if name.lower().endswith(".arff"):  # Its opening comment may be longer than `head`.
        head = b"@relation"
    for form, pattern, first_line, second_line in _FORMS:
        if re.match(pattern, head, flags=re.DOTALL):
            return (
                f"is {form}, which mnistlab does not read. Convert it in Python, with its own "
                f"names and sizes in place of these:\n  {first_line.format(repr(name))}\n"
                f"  {second_line}"
            )
    if program := _PACKED.get(head[:4]):
        return f"is packed with {program}, which mnistlab does not read. Unpack it first."
    return None

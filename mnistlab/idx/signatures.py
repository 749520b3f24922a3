"""Telling from its first bytes what a file is, when it is not what was wanted."""

OTHER_FORMATS = {
    b"PK\x03\x04": "a zip or .npz archive. Open it with mnistlab.load",
    b"\x93NUMPY": "a numpy .npy file. Open it with numpy.load",
    b"\x89PNG": "a PNG picture. Open it with mnistlab.prepare_digit",
    b"\xff\xd8\xff": "a JPEG picture. Open it with mnistlab.prepare_digit",
    b"\xfftOc": "a Git pack index, which only shares the suffix .idx",
}


def impostor(head: bytes) -> str | None:
    """If `head` starts one of the things that people get in place of data, say which."""
    text = head.removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    if not head:
        return "is empty (0 bytes). The download or copy probably failed: get it again."
    if text.startswith((b"<!doctype", b"<html", b"<head", b"<body", b"<?xml", b"<!--")):
        return (
            "is a web page, not the data. The server sent an error, a login or a preview: "
            "download the raw file."
        )
    if text.startswith(b"version https://git-lfs"):
        return "is a Git LFS pointer, not the data. Run 'git lfs pull' in its repository."
    if head[:1] == b"\x80" and head[1:2] in (b"\2", b"\3", b"\4", b"\5"):
        return (
            "is a Python pickle. Pickles are not opened, because loading one can run any code. "
            "Use the IDX files or an .npz file; mnistlab.load() has MNIST built in."
        )
    return None

import bz2
import gzip
import io
import lzma
import os
import pickle
import struct
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import mnistlab as ml
from mnistlab.errors import LimitError
from mnistlab.idx.streams import unwrap
from tests.support import TYPE_BYTES, Trickle, header, idx_bytes, noise, python

IMAGES = noise(2, 28, 28)
FILE = idx_bytes(IMAGES)
PACKERS = [bytes, gzip.compress, lzma.compress, bz2.compress]
any_array = arrays(
    st.sampled_from(list(TYPE_BYTES)), array_shapes(min_dims=0, max_dims=5, min_side=0, max_side=3)
)


@given(any_array, st.sampled_from(PACKERS), st.sampled_from([bytes, io.BytesIO, Trickle]))
def test_every_type_and_rank_reads_bit_for_bit(array, pack, wrap):
    result = ml.read_idx(wrap(pack(idx_bytes(array))))
    assert (result.dtype, result.shape) == (array.dtype, array.shape)
    assert result.tobytes() == array.tobytes()
    assert result.flags.writeable


@given(any_array, st.sampled_from(PACKERS), st.sampled_from([bytes, Trickle]))
def test_truncation_at_every_offset_is_an_error(array, pack, wrap):
    whole = pack(idx_bytes(array))
    for length in range(len(whole)):
        with pytest.raises(ml.MnistlabError):
            ml.read_idx(wrap(whole[:length]))


@pytest.mark.parametrize("pack", PACKERS[1:])
def test_a_flipped_bit_in_a_packed_file_never_changes_the_result(pack):
    small = noise(40)
    whole = pack(idx_bytes(small))
    refused = 0
    for offset in range(len(whole)):
        damaged = bytearray(whole)
        damaged[offset] ^= 4
        try:
            np.testing.assert_array_equal(ml.read_idx(damaged), small)
        except ml.MnistlabError:
            refused += 1
    assert refused > len(whole) / 2


def test_known_bytes():
    assert ml.read_idx(bytes.fromhex("00000b01 00000002 0102 ffff")).tolist() == [258, -1]


def test_content_decides_and_not_the_name(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    (tmp_path / "plain é.gz").write_bytes(FILE)
    (tmp_path / "twice").write_bytes(gzip.compress(gzip.compress(FILE)))
    np.testing.assert_array_equal(ml.read_idx("~/plain é.gz"), IMAGES)
    np.testing.assert_array_equal(ml.read_idx(tmp_path / "twice"), IMAGES)


def test_more_records_than_sixteen_bits_can_count():
    labels = noise(70_000)
    np.testing.assert_array_equal(ml.read_idx(idx_bytes(labels)), labels)


def test_a_stream_is_read_from_where_it_stands_and_stays_open():
    stream = io.BytesIO(b"junk" + FILE)
    stream.seek(4)
    with ml.open_idx(stream) as file:
        np.testing.assert_array_equal(file[1], IMAGES[1])
    assert not stream.closed


def test_a_real_pipe():
    read_end, write_end = os.pipe()

    def send():
        with open(write_end, "wb") as pipe:
            pipe.write(FILE)

    threading.Thread(target=send).start()
    with open(read_end, "rb") as pipe:
        np.testing.assert_array_equal(ml.read_idx(pipe), IMAGES)


LITTLE_SIZES = b"\0\0\x08\x03" + struct.pack("<3I", 2, 28, 28) + FILE[16:]
DAMAGED = {
    "empty": (b"", r"empty \(0 bytes\)"),
    "short magic": (FILE[:3], "shorter than its header: it has 3 bytes"),
    "short header": (FILE[:10], "it has 10 bytes, and the header alone takes 16"),
    "cut at a record": (FILE[:800], "promises 1,568 bytes of values, but only 784"),
    "count too low": (FILE + bytes(784), "784 bytes left over.*count is too low"),
    "text mode": (FILE.replace(b"\n", b"\r\n"), "left over.*text-mode"),
    "web page": (b"\r\n\n <!DOCTYPE html><html>", "web page"),
    "lfs": (b"version https://git-lfs.github.com/spec/v1\noid x\nsize 1\n", "git lfs pull"),
    "little-endian": (struct.pack("<4I", 0x803, 2, 28, 28) + FILE[16:], "byte order"),
    "little-endian sizes": (LITTLE_SIZES, "byte order"),
    "terabytes": (header(2**32 - 1, 2**16, 28) + bytes(9), "promises|limit"),
    "pickle": (pickle.dumps([1], protocol=2), "Pickles are not opened.*npz"),
    "git index": (b"\xfftOc\0\0\0\2", "Git pack index"),
    "unrelated": (b"# VobSub index", "starts with 23 20 56 6f"),
    "unknown type": (header(1, type_byte=10) + b"\0", "type byte"),
    "too many dimensions": (header(*[1] * 70) + b"\0", "no numpy array"),
    "absurd and empty": (header(0, *[2**32 - 1] * 4), "no numpy array"),
}


@pytest.mark.parametrize("pack", PACKERS)
@pytest.mark.parametrize("reader", [ml.read_idx, ml.open_idx])
@pytest.mark.parametrize("case", DAMAGED)
def test_damage_is_named(case, reader, pack, tmp_path):
    content, message = DAMAGED[case]
    (tmp_path / "suspect").write_bytes(pack(content))
    with pytest.raises(ml.MnistlabError, match=f"suspect.*({message})"):
        reader(tmp_path / "suspect")


def test_a_cut_gzip_gives_bytes_found_and_expected():
    with pytest.raises(
        ml.MnistlabError, match=r"cut short.*about 1,[23]\d\d unpacked.*1,584 bytes"
    ):
        ml.read_idx(gzip.compress(FILE)[:-300])


def test_sources_of_the_wrong_kind(tmp_path):
    (tmp_path / "file").write_bytes(FILE)
    with open(tmp_path / "file") as text, pytest.raises(ml.MnistlabError, match="text mode"):
        ml.read_idx(text)
    for source, message in [(tmp_path, "folder"), (tmp_path / "x", "no file"), (5, "not int")]:
        with pytest.raises(ml.MnistlabError, match=message):
            ml.read_idx(source)


def test_limits_refuse_and_can_be_raised(monkeypatch):
    wrapped = FILE
    for _ in range(4):
        wrapped = gzip.compress(wrapped)
    with pytest.raises(ml.MnistlabError, match="4 compression layers"):
        ml.read_idx(wrapped)
    monkeypatch.setattr(ml.limits, "compression_layers", 4)
    assert ml.read_idx(wrapped).shape == (2, 28, 28)
    monkeypatch.setenv("MNISTLAB_MAX_UNPACKED_BYTES", "1000")
    with pytest.raises(ml.MnistlabError, match=r"1,568 unpacked bytes.*1,000"):
        ml.read_idx(FILE)


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
@pytest.mark.parametrize(("records", "message"), [(8_100_000, "memory"), (10**8, "limit")])
def test_refusals_under_a_memory_cap(records, message, tmp_path):
    (tmp_path / "big").write_bytes(lzma.compress(header(records, 28, 28) + bytes(10**6)))
    code = (
        "import resource, sys; resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))\n"
        "from mnistlab.cli import main; main(['inspect', sys.argv[1]])"
    )
    result = python(code, tmp_path / "big", env=os.environ | {"OPENBLAS_NUM_THREADS": "1"})
    assert result.returncode == 1
    assert message in result.stderr
    assert "Traceback" not in result.stderr


@given(st.slices(7), st.sampled_from(PACKERS[:2]), st.sampled_from(list(TYPE_BYTES)))
def test_open_idx_slices_as_numpy_does(which, pack, dtype):
    array = noise(7, 2, 3).astype(dtype)
    with ml.open_idx(pack(idx_bytes(array))) as file:
        np.testing.assert_array_equal(file[which], array[which], strict=True)
        np.testing.assert_array_equal(file[-1], array[-1], strict=True)
        assert (len(file), file.header.shape, file.header.dtype) == (7, (7, 2, 3), dtype)


def test_open_idx_reads_only_the_record():
    class Counted(io.BytesIO):
        total = 0

        def readinto(self, buffer):
            count = super().readinto(buffer)
            self.total += count
            return count

    stream = Counted(idx_bytes(noise(1000, 28, 28)))
    with ml.open_idx(stream) as file:
        file[900]
    assert 784 <= stream.total < 2000


def test_open_idx_checks_bounds_shrinking_and_closing(tmp_path):
    (tmp_path / "file").write_bytes(idx_bytes(noise(1000, 28, 28)))
    with ml.open_idx(tmp_path / "file") as file:
        with pytest.raises(IndexError, match="0 to 999"):
            file[1000]
        os.truncate(tmp_path / "file", 20_000)
        with pytest.raises(ml.MnistlabError, match="shorter"):
            file[999]
    with pytest.raises(ml.MnistlabError, match="closed"):
        file[0]


def test_threads_can_share_an_open_file(tmp_path):
    images = noise(500, 28, 28)
    (tmp_path / "file").write_bytes(idx_bytes(images))
    with ml.open_idx(tmp_path / "file") as file, ThreadPoolExecutor(4) as pool:
        np.testing.assert_array_equal(list(pool.map(file.__getitem__, range(500))), images)


def test_the_header_accounts_for_each_of_its_bytes():
    found = ml.read_header(FILE)
    assert b"".join(field.data for field in found.fields()) == FILE[:16]
    assert "00 00 00 1c  size 1      28 rows" in found.explain()
    assert found.offset_of(1, 2, 3) == 16 + 784 + 2 * 28 + 3


@pytest.mark.parametrize(
    ("promised", "message"), [(4000, "cut short.*only 3,000"), (3000, "memory")]
)
def test_memory_is_blamed_only_if_the_data_is_there(promised, message, monkeypatch):
    def empty(size, dtype):
        if size > 1000:
            raise MemoryError
        return np.zeros(size, dtype)

    monkeypatch.setattr(np, "empty", empty)
    with pytest.raises(ml.MnistlabError, match=message):
        ml.read_idx(lzma.compress(header(promised) + bytes(3000)))


def test_gzip_is_read_without_isal(tmp_path):
    (tmp_path / "cut.gz").write_bytes(ml.mnist_file("test-images").read_bytes()[:-500])
    code = """import sys; sys.modules["isal"] = None; import mnistlab as ml
print(ml.read_idx(ml.mnist_file("test-images")).sum()); ml.read_idx(sys.argv[1])"""
    result = python(code, tmp_path / "cut.gz")
    assert int(result.stdout) == ml.read_idx(ml.mnist_file("test-images")).sum()
    assert "DataError" in result.stderr.splitlines()[-1]


def test_a_header_of_very_many_dimensions_gets_a_short_message():
    with pytest.raises(ml.MnistlabError, match="255 dimensions") as refusal:
        ml.read_idx(header(*[1] * 255) + b"\0")
    assert len(str(refusal.value)) < 200


def test_a_stream_that_is_read_whole_is_held_to_the_limit(monkeypatch):
    monkeypatch.setattr(ml.limits, "unpacked_bytes", 1000)
    with unwrap(gzip.compress(FILE)) as stream, pytest.raises(LimitError, match="unpacked_bytes"):
        stream.readall()

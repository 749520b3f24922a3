"""Downloads, against a loopback server that misbehaves in the way that the path names."""

import gzip
import hashlib
import os
import ssl
import struct
import subprocess
import sys
import threading
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from click.testing import CliRunner

import mnistlab as ml
from mnistlab.cli import main
from mnistlab.sources import downloads
from mnistlab.sources.catalogue import CATALOGUE, Published
from tests.support import NAMES, assert_both_splits, four_files

FILES = four_files([f"{name}.gz" for name in NAMES], gzip.compress)
CHECKSUMS = {name: f"sha256:{hashlib.sha256(data).hexdigest()}" for name, data in FILES.items()}
DEBIAN_FASHION = Path("/usr/share/datasets/fashion-mnist")


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        _, manner, name = self.path.split("/")
        self.server.asked.append(manner)
        body = {"page": b"\n<html>Sign in", "other": b"abc"}.get(manner, self.server.files[name])
        if manner == "silent":
            self.server.over.wait(30)
            return
        self.send_response(int(manner) if manner.isdigit() else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:20] if manner in ("cut", "stall") else body)
        if manner == "stall":
            self.server.stalled.set()
            self.server.over.wait(30)

    def log_message(self, *arguments):
        pass


@contextmanager
def serving(context=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if context:
            server.socket = context.wrap_socket(server.socket, server_side=True)
        server.files, server.asked = dict(FILES), []
        server.over, server.stalled = threading.Event(), threading.Event()
        server.address = f"http{'s' * bool(context)}://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.over.set()
            server.shutdown()


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.setenv("MNISTLAB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setattr(downloads.pooch, "os_cache", lambda name: tmp_path / "own")
    with serving() as server:
        yield server


def publish(server, *manners):
    mirrors = tuple(f"{server.address}/{manner}/" for manner in manners)
    CATALOGUE["kmnist"] = replace(CATALOGUE["kmnist"], mirrors=mirrors, files=CHECKSUMS)
    return CATALOGUE["kmnist"]


def cached(tmp_path, root="cache"):
    return {path.name: path.read_bytes() for path in (tmp_path / root / "kmnist").iterdir()}


def test_the_next_mirror_is_tried_and_then_the_cache_serves(server, tmp_path):
    publish(server, "404", "page", "cut", "good")
    assert_both_splits(ml.load("kmnist"))
    server.asked.clear()
    assert ml.load("kmnist").class_names[1] == "ki"
    assert (server.asked, cached(tmp_path)) == ([], FILES)


def test_every_failure_is_listed_and_nothing_is_kept(server, tmp_path, monkeypatch):
    monkeypatch.setattr(downloads, "TIMEOUT_SECONDS", 1)
    publish(server, "403", "404", "page", "cut", "other", "silent", "stall")
    listing = "(?s)Forbidden.*Not Found.*web page.*cut short.*checksum.*silent f.*silent f"
    with pytest.raises(ml.MnistlabError, match=f"{listing}.*by hand.*cache.kmnist"):
        ml.load("kmnist")
    assert cached(tmp_path) == {}


def test_a_damaged_file_in_the_cache_is_fetched_again(server, tmp_path):
    downloads.fetch(publish(server, "good"))[0].write_bytes(b"rot")
    assert_both_splits(ml.load("kmnist"))


def test_an_untrusted_certificate_is_never_accepted(server):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    pytest.importorskip("trustme").CA().issue_cert("127.0.0.1").configure_cert(context)
    with serving(context) as secure, pytest.raises(ml.MnistlabError, match="root certificates"):
        downloads.fetch(publish(secure, "good"))


def test_a_read_only_shared_cache(server, tmp_path, monkeypatch):
    downloads.fetch(publish(server, "good"))[0].unlink()

    def refuse_shared(folder):  # Permissions alone would not stop the tests when they run as root.
        if "cache" in folder.parts[-2:]:
            raise PermissionError

    monkeypatch.setattr(downloads, "try_writing_in", refuse_shared)
    assert_both_splits(ml.load("kmnist"))
    assert (len(cached(tmp_path)), len(cached(tmp_path, "own"))) == (3, 1)


def start_fetching(published: Published):
    code = "from mnistlab.sources.downloads import Published, fetch; "
    return subprocess.Popen([sys.executable, "-c", f"{code}fetch({published!r})"])


def test_several_processes_at_once(server, tmp_path):
    processes = [start_fetching(publish(server, "good")) for _ in range(4)]
    assert [process.wait(60) for process in processes] == [0] * 4
    assert cached(tmp_path) == FILES


def test_a_killed_download_leaves_a_sound_cache(server, tmp_path):
    process = start_fetching(publish(server, "stall"))
    assert server.stalled.wait(60)
    process.kill()
    process.wait()
    [leftover] = (tmp_path / "cache" / "kmnist").iterdir()
    for path in (leftover, *leftover.iterdir()):
        os.utime(path, (0, 0))
    downloads.fetch(publish(server, "good"))
    assert cached(tmp_path) == FILES


def test_fetch_fills_a_stick_for_use_offline(server, tmp_path, monkeypatch):
    publish(server, "good")
    result = CliRunner().invoke(main, ["fetch", "kmnist", "--to", str(tmp_path / "stick")])
    assert "CODH" in result.stdout
    publish(server)
    monkeypatch.setenv("MNISTLAB_CACHE", str(tmp_path / "stick"))
    assert_both_splits(ml.load("kmnist"))


@pytest.mark.skipif(not DEBIAN_FASHION.is_dir(), reason="needs Debian's dataset-fashion-mnist")
def test_the_real_fashion_mnist_passes_its_published_checksums(server):
    for name in NAMES:
        # Debian strips the name and the time from the gzip header. Put them back.
        time = struct.pack("<I", 1504176606 if name.startswith("train") else 1504176627)
        start = b"\x1f\x8b\x08\x08" + time + b"\0\3" + name.encode() + b"\0"
        server.files[f"{name}.gz"] = start + (DEBIAN_FASHION / f"{name}.gz").read_bytes()[10:]
    mirrors = (f"{server.address}/good/",)
    CATALOGUE["fashion-mnist"] = replace(CATALOGUE["fashion-mnist"], mirrors=mirrors)
    data = ml.load("fashion-mnist")
    assert (len(data.train), data.class_names[data.test[0][1]]) == (60_000, "Ankle boot")


@pytest.mark.parametrize("other", ["has finished", "is hashing a damaged file", "never lets go"])
def test_windows_refuses_to_replace_a_file_that_is_open(other, server, tmp_path, monkeypatch):
    really_replace, refused = os.replace, set()

    def replace_on_windows(scratch, target):
        if other == "is hashing a damaged file" and target in refused:
            return really_replace(scratch, target)
        refused.add(target)
        target.write_bytes(FILES[target.name] if other == "has finished" else b"rot")
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(os, "replace", replace_on_windows)
    monkeypatch.setattr("mnistlab._files._PAUSES", [0])
    if other == "never lets go":
        with pytest.raises(ml.MnistlabError, match="no other program has the file open"):
            downloads.fetch(publish(server, "good"))
    else:
        downloads.fetch(publish(server, "good"))
        assert cached(tmp_path) == FILES

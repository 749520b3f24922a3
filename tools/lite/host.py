"""A static host on loopback that behaves as GitHub Pages does, for the tests and the benchmark."""

import gzip
import hashlib
import mimetypes
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

_SUB_PATH = "/a/course/"
_COMPRESSED = (".css", ".html", ".js", ".json", ".mjs", ".svg", ".wasm")


class Host(ThreadingHTTPServer):
    """Serves `folder` under a sub-path, with no special header, and counts what it sends."""

    request_queue_size = 64

    def __init__(self, folder: Path) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.folder, self.address = folder, f"http://127.0.0.1:{self.server_port}{_SUB_PATH}"
        self.replaced: dict[str, bytes] = {}  # Files to send in place of the folder's.
        self.sent: list[tuple[str, int, int]] = []  # Each path, as sent and before compression.
        self.missing: list[str] = []


@contextmanager
def hosting(folder: Path) -> Iterator[Host]:
    """Yield a running host."""
    with Host(folder) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        try:
            yield host
        finally:
            host.shutdown()


class _Handler(BaseHTTPRequestHandler):
    server: Host
    protocol_version = "HTTP/1.1"  # With 1.0, a browser does not ask whether its copy is current.

    def do_GET(self) -> None:
        name = unquote(urlsplit(self.path).path).removeprefix(_SUB_PATH)
        path = self.server.folder / name
        path = path / "index.html" if path.is_dir() else path
        is_there = name in self.server.replaced or (".." not in name and path.is_file())
        if not (is_there and self.path.startswith(_SUB_PATH)):
            self.server.missing.append(self.path)
            return self.send_error(404)
        content = self.server.replaced.get(name) or path.read_bytes()
        version = f'"{hashlib.sha1(content).hexdigest()}"'
        is_known = self.headers["If-None-Match"] == version
        self.send_response(304 if is_known else 200)
        self.send_header("ETag", version)
        kind = mimetypes.guess_type(path)[0] or "application/octet-stream"
        self.send_header("Content-Type", kind)
        body = content = b"" if is_known else content
        if body and path.suffix in _COMPRESSED:
            self.send_header("Content-Encoding", "gzip")
            body = _packed(content)
        self.server.sent.append((name, len(body), len(content)))
        if not is_known:
            self.send_header("Content-Length", str(len(body)))
        with suppress(ConnectionError):  # The page may have been left.
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *details: object) -> None:
        pass


_packed = lru_cache(500)(lambda content: gzip.compress(content, 6))

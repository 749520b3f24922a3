"""Start deploy/'s JupyterHub on loopback, and have a class train at once.

    python -m benchmarks.hub [--learners 10] [--blas-threads N]

It needs Linux, JupyterHub in this environment, and configurable-http-proxy on PATH. So that no
accounts are needed, logging in is replaced by tokens, and every learner runs as the current user.
The exit status is 1 if a learner lacks their own lessons, can reach another's server, or is
still let in after their name is taken off the list.
"""

import argparse
import json
import os
import secrets
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil
import requests
import websocket
from jupyter_client.jsonutil import json_default
from jupyter_client.session import Session

from mnistlab.exercises.ipynb.worked import lessons

DEPLOY = Path(__file__).resolve().parent.parent / "deploy"

_TRIAL = """
load_subconfig("jupyterhub_config.py", {folder!r})
c.JupyterHub.authenticator_class = "null"
c.JupyterHub.spawner_class = "simple"
c.SimpleLocalProcessSpawner.home_dir_template = {folder!r} + "/home/{{username}}"
c.Spawner.args += ["--allow-root"]
c.Spawner.environment.update({environment!r})
c.JupyterHub.bind_url = "http://127.0.0.1:{ports[0]}"
c.JupyterHub.hub_bind_url = "http://127.0.0.1:{ports[1]}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{ports[2]}"
c.JupyterHub.services = [{{"name": "trial", "api_token": {token!r}}}]
c.JupyterHub.load_roles = [
    {{"name": "trial", "services": ["trial"], "scopes": ["admin:users", "admin:servers", "tokens"]}}
]
"""

# What a lesson does: load the data, train with the default settings, and draw.
_TRAINING = """
import json, os, resource, time
import mnistlab as ml
data, model = ml.load(), ml.MLP([784, 256, 128, 10])
start = time.perf_counter()
ml.train(model, data.train)
seconds = time.perf_counter() - start
ml.plots.digit_grid(data.test.images[:20])
print("RESULT", json.dumps({
    "seconds": seconds,
    "accuracy": ml.evaluate(model, data.test).accuracy,
    "kernel_peak": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
    "server": os.getppid(),
    "home": os.getcwd(),
    "datasets": os.environ["MNISTLAB_CACHE"],
}))
"""


class Client:
    """Requests to the trial's hub, with one token."""

    def __init__(self, address: str, token: str) -> None:
        self.address, self.session = address, requests.Session()
        self.session.trust_env = False  # A proxy must not see this traffic.
        self.headers = {"Authorization": f"token {token}"} if token else {}

    def request(self, method: str, path: str) -> requests.Response:
        url = f"http://{self.address}{path}"
        return self.session.request(method, url, headers=self.headers, timeout=300)

    def json(self, method: str, path: str) -> Any:
        response = self.request(method, path)
        response.raise_for_status()
        return response.json() if response.content else None


class Learner:
    """Someone who has logged in and has a kernel."""

    def __init__(self, hub: Client, name: str) -> None:
        self.name, account = name, f"/hub/api/users/{name}"
        start = time.perf_counter()
        hub.json("POST", f"{account}/server")
        _wait_until(lambda: hub.json("GET", account)["server"], f"{name}'s server")
        self.start_seconds = time.perf_counter() - start
        self.client = Client(hub.address, hub.json("POST", f"{account}/tokens")["token"])
        self.kernel = self.client.json("POST", f"/user/{name}/api/kernels")["id"]

    def lessons(self) -> set[str]:
        listing = self.client.json("GET", f"/user/{self.name}/api/contents/mnistlab-lessons")
        return {Path(entry["name"]).stem for entry in listing["content"]}

    def train(self) -> dict[str, Any]:
        address = self.client.address
        url = f"ws://{address}/user/{self.name}/api/kernels/{self.kernel}/channels"
        request = Session().msg("execute_request", {"code": _TRAINING, "silent": False})
        host, _, port = address.partition(":")
        direct = socket.create_connection((host, int(port)), timeout=900)
        options = {"header": self.client.headers, "socket": direct}
        with closing(websocket.create_connection(url, **options)) as channel:
            channel.send(json.dumps(request | {"channel": "shell"}, default=json_default))
            while True:
                content = json.loads(channel.recv())["content"]
                if "ename" in content:
                    raise RuntimeError(f"{self.name}: {content['ename']}: {content['evalue']}")
                if result := content.get("text", "").partition("RESULT")[2].strip():
                    return dict(json.loads(result))


@contextmanager
def running_hub(folder: Path, environment: dict[str, str]) -> Iterator[tuple[Client, int]]:
    """A client with the right to start servers, and the hub's process id."""
    token, ports = secrets.token_hex(32), _free_ports(3)
    trial = _TRIAL.format(folder=str(folder), environment=environment, ports=ports, token=token)
    (folder / "trial.py").write_text(trial, encoding="utf-8")
    with (folder / "hub.log").open("w+", encoding="utf-8") as log:
        command = [sys.executable, "-m", "jupyterhub", "-f", "trial.py"]
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
        hub = Client(f"127.0.0.1:{ports[0]}", token)
        try:
            _wait_until(lambda: process.poll() or hub.request("GET", "/hub/api/").ok, "the hub")
            yield hub, process.pid
        except Exception:
            log.seek(0)
            print(log.read()[-4000:], file=sys.stderr)
            raise
        finally:
            process.terminate()  # The hub stops its proxy and the learners' servers.
            process.wait()


def _free_ports(count: int) -> list[int]:
    listeners = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [listener.getsockname()[1] for listener in listeners]
    for listener in listeners:
        listener.close()
    return ports


def _wait_until(ready: Callable[[], object], what: str) -> None:
    for _ in range(600):
        with suppress(requests.ConnectionError):
            if ready():
                return
        time.sleep(0.5)
    raise TimeoutError(f"Gave up waiting for {what}.")


def faults(learners: list[Learner], results: list[dict[str, Any]], folder: Path) -> list[str]:
    """Each promise of the configuration that the trial did not keep."""
    first, second = learners[:2]
    files = f"/user/{second.name}/api/contents"
    promises = {
        "own lessons": all(learner.lessons() == set(lessons()) for learner in learners),
        "own home": len({result["home"] for result in results}) == len(learners),
        "shared datasets": {result["datasets"] for result in results} == {str(folder / "datasets")},
        "trained": all(result["accuracy"] > 0.97 for result in results),
        "closed to other learners": first.client.request("GET", files).status_code == 403,
        "closed to strangers": Client(first.client.address, "").request("GET", files).status_code
        == 403,
    }
    return [promise for promise, kept in promises.items() if not kept]


def shuts_out(learners: list[Learner], folder: Path) -> bool:
    """Whether the first learner's token, and no other, stops working once they are off the list."""
    kept = "\n".join(learner.name for learner in learners[1:])
    (folder / "learners.txt").write_text(kept, encoding="utf-8")
    with running_hub(folder, {}) as (hub, _):
        for learner in learners:
            learner.client.address = hub.address
        admitted = [it.client.request("GET", f"/hub/api/users/{it.name}").ok for it in learners]
    return admitted == [False] + [True] * (len(learners) - 1)


def _show(label: str, values: list[float], unit: str) -> None:
    spread = f" (from {min(values):.1f} to {max(values):.1f})" if len(values) > 1 else ""
    print(f"{label:<34}{statistics.median(values):8.1f} {unit}{spread}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--learners", type=int, default=10)
    parser.add_argument("--blas-threads", type=int, help="in place of the configuration's limit")
    options = parser.parse_args()
    if options.learners < 2 or not shutil.which("configurable-http-proxy"):
        parser.error("this needs two learners or more, and configurable-http-proxy on PATH")
    names = [f"student-{number:03}" for number in range(1, options.learners + 1)]
    threads = {"OPENBLAS_NUM_THREADS": str(options.blas_threads)} if options.blas_threads else {}

    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(len(names)) as pool:
        folder = Path(shutil.copytree(DEPLOY, Path(scratch).resolve() / "hub"))
        (folder / "learners.txt").write_text("\n".join(names), encoding="utf-8")
        with running_hub(folder, threads) as (hub, process_id):
            learners = list(pool.map(lambda name: Learner(hub, name), names))
            results = list(pool.map(Learner.train, learners))
            alone = learners[0].train()

            servers = [psutil.Process(result["server"]) for result in results]
            root = psutil.Process(process_id)
            shared = {root, *root.children()} - set(servers)
            print(f"{len(names)} learners on {len(os.sched_getaffinity(0))} cores, medians:")
            _show("server start, all at once", [it.start_seconds for it in learners], "s")
            _show("training, all at once", [result["seconds"] for result in results], "s")
            _show("training, alone", [alone["seconds"]], "s")
            _show("kernel, peak resident", [result["kernel_peak"] for result in results], "MiB")
            _show("server, resident", [it.memory_info().rss / 2**20 for it in servers], "MiB")
            _show("hub and proxy", [sum(it.memory_info().rss for it in shared) / 2**20], "MiB")
            broken = faults(learners, results, folder)
        if not shuts_out(learners, folder):
            broken.append("closed to a name taken off the list")
    print(f"Faults: {', '.join(broken) or 'none'}")
    return int(bool(broken))


if __name__ == "__main__":
    sys.exit(main())

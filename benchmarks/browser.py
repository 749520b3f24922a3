"""The lab in a browser: an epoch beside its rivals, the download, and the slowest cells."""

import statistics
import tempfile
import time
from pathlib import Path

import click

import mnistlab as ml
from benchmarks.measuring import print_kernel, table
from mnistlab.workbook.ways import WAYS
from tools.browser import open_browser, open_profile
from tools.lite.host import Host, hosting
from tools.lite.supplies import from_npm
from tools.lite.visit import Visit, visiting

_FIRST = "00_start_here"
_EPOCH = "ml.train(ml.MLP([784, 256, 128, 10]), data.train, epochs=1, threads=1).seconds"
_TENSORFLOW = {
    "tf.js": ("tfjs", "tf.min.js"),
    "wasm.js": ("tfjs-backend-wasm", "tf-backend-wasm.min.js"),
    "tfjs-backend-wasm-simd.wasm": ("tfjs-backend-wasm", "tfjs-backend-wasm-simd.wasm"),
}
_TENSORFLOWS_EPOCH = """async (count) => {
    await tf.setBackend("wasm");
    if (!tf.env().get("WASM_HAS_SIMD_SUPPORT")) throw new Error("It has no SIMD.");
    const bytes = new Uint8Array(await (await fetch("mnist.bin")).arrayBuffer());
    const ink = Float32Array.from(bytes.slice(0, 784 * count), (it) => it / 255);
    const x = tf.tensor(ink, [count, 784]);
    const y = tf.oneHot(Int32Array.from(bytes.slice(784 * 60000).slice(0, count)), 10);
    const model = tf.sequential({ layers: [
        tf.layers.dense({ inputShape: [784], units: 256, activation: "relu" }),
        tf.layers.dense({ units: 128, activation: "relu" }),
        tf.layers.dense({ units: 10, activation: "softmax" }),
    ] });
    model.compile({ optimizer: tf.train.momentum(0.1, 0.9), loss: "categoricalCrossentropy" });
    const started = performance.now();
    await model.fit(x, y, { batchSize: 128, epochs: 1, yieldEvery: "never" });
    tf.dispose([x, y]);
    return (performance.now() - started) / 1000;
}"""


def epochs(browser: object, host: Host, rounds: int) -> None:
    data = ml.load()
    for name, (package, file) in _TENSORFLOW.items():
        host.replaced[name] = (
            from_npm(f"@tensorflow/{package}@4.22.0") / "dist" / file
        ).read_bytes()
    host.replaced["mnist.bin"] = data.train.images.tobytes() + bytes(data.train.labels.tolist())
    host.replaced["tf.html"] = b'<script src="tf.js"></script><script src="wasm.js"></script>'
    with visiting(browser, host) as lab, visiting(browser, host) as rival:
        lab.open(_FIRST)
        lab.python(f"import mnistlab as ml; data = ml.load(); {_EPOCH};")
        rival.page.goto(f"{host.address}tf.html")
        rival.page.evaluate(_TENSORFLOWS_EPOCH, 2000)
        jobs = {
            "mnistlab in the browser": lambda: float(lab.python(f"print({_EPOCH})")),
            "mnistlab installed, one thread": lambda: eval(_EPOCH, {"ml": ml, "data": data}),
            "TensorFlow.js": lambda: rival.page.evaluate(_TENSORFLOWS_EPOCH, 60_000),
        }
        turns = [[job() for job in jobs.values()] for _ in range(rounds)]
    seconds = [statistics.median(times) for times in zip(*turns, strict=True)]
    ratios = [f"{seconds[0] / it:.2f}" for it in seconds]
    table(
        ["an epoch", *jobs],
        [["seconds", *(f"{it:.2f}" for it in seconds)], ["ours over it", *ratios]],
    )
    host.replaced.clear()


def visits(browser: object, host: Host) -> None:
    rows = []
    with tempfile.TemporaryDirectory() as profile:
        for name in ("first", "second"):
            host.sent.clear()
            with open_profile(browser, profile) as window:
                lab, started = Visit(window.new_page(), host), time.perf_counter()
                lab.open(_FIRST)
                seconds = time.perf_counter() - started
                lab.python("import mnistlab as ml; ml.progress()")  # This reads every lesson.
            sizes = (sum(it[column] for it in host.sent) / 1e6 for column in (1, 2))
            rows.append([name, *(f"{size:.2f}" for size in sizes), f"{seconds:.1f}"])
    table(
        ["visit", "MB as sent", "MB from a host that compresses nothing", "seconds to start"], rows
    )


def cells(browser: object, host: Host) -> None:
    rows = []
    for lesson in (lesson for way in WAYS for lesson in way.lessons):
        with visiting(browser, host) as lab:
            results = lab.run_worked(lesson)
        slowest, total = (
            max(results, key=lambda it: it["seconds"]),
            sum(it["seconds"] for it in results),
        )
        rows.append([lesson, f"{total:.0f}", f"{slowest['seconds']:.1f}", slowest["id"]])
    table(["lesson", "seconds for all its cells", "for the slowest", "which is"], rows)


@click.command()
@click.argument("site", type=click.Path(exists=True, path_type=Path), default="build/website")
@click.option("--rounds", default=3)
def main(site: Path, rounds: int) -> None:
    """Measure the website that has been built in SITE."""
    print_kernel()
    with hosting(site) as host, open_browser() as browser:
        epochs(browser, host, rounds)
        visits(browser, host)
        cells(browser, host)


if __name__ == "__main__":
    main()

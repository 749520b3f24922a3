// Pyodide, with the course installed. JupyterLite's kernel is given this in place of pyodide.mjs.

import { prepareDrive } from "./drive.mjs";
import { loadPyodide as loadBarePyodide } from "./pyodide.mjs";

const INSTALLED = "/lib/python3.14/site-packages";

async function download(name) {
  // The browser asks whether its copy is current, which costs next to nothing if it is.
  const response = await fetch(new URL(name, import.meta.url), { cache: "no-cache" });
  if (!response.ok) throw new Error(`${response.url} could not be fetched: ${response.status}.`);
  return response.arrayBuffer();
}

export async function loadPyodide(options) {
  const archives = ["libraries.zip", "course.zip", "mnist-files.zip"].map(download);
  const env = { MPLCONFIGDIR: `${INSTALLED}/matplotlib-settings` };
  // `packages` names what the kernel would otherwise fetch for itself. All of that is here.
  const pyodide = await loadBarePyodide({ ...options, packages: [], env, convertNullToNone: true });
  for (const archive of archives) {
    pyodide.unpackArchive(await archive, "zip", { extractDir: INSTALLED });
  }
  pyodide.FS.rename(`${INSTALLED}/mnist-files`, `${INSTALLED}/mnistlab/data/mnist`);

  const relaxed = pyodide.FS.readFile(`${INSTALLED}/relaxed_simd/products.so`);
  const simd = WebAssembly.validate(relaxed) ? "relaxed_simd" : "plain_simd";
  pyodide.runPython(`import ${simd}.products, plain_simd.elementwise`);
  pyodide.pyimport("kernel_settings").apply(prepareDrive(pyodide));
  return pyodide;
}

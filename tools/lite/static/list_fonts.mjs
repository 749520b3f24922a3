// Have matplotlib list its fonts while the site is built. It would otherwise do so at every start,
// under a timer that needs a thread.

const [pyodideFolder, libraries, installed] = process.argv.slice(2);
const { loadPyodide } = await import(`${pyodideFolder}/pyodide.mjs`);
const pyodide = await loadPyodide({ env: { MPLCONFIGDIR: `${installed}/matplotlib-settings` } });
pyodide.mountNodeFS(installed, libraries);
pyodide.runPython(`
import sys, threading
sys.dont_write_bytecode = True
threading.Timer.start = lambda timer: None
import matplotlib.font_manager
`);

// The kernel's side of the learner's folder, which JupyterLite mounts at /drive. The page holds
// the files, and the kernel waits some milliseconds for the page's answer to each request.

const QUESTIONS = ["lookup", "getmode", "getattr", "readdir"];
const SIGINT = 2;
const [ASKING_INTERVAL, LONGEST_MEMORY] = [500, 2000]; // In milliseconds.

/** Mend the drive once it is mounted. What is returned must be told who has sent each cell. */
export function prepareDrive(pyodide) {
  const { FS, ERRNO_CODES } = pyodide;
  const { mount, lookupNode } = FS;
  let [askPage, answers, interruption, asked] = [null, new Map(), "", 0];

  // Python asks the same questions of a folder many times over.
  function remembering(request) {
    if (!QUESTIONS.includes(request.method)) {
      if (request.method !== "get") answers.clear();
      return askPage(request);
    }
    const key = `${request.method} ${request.path}`;
    if (!(Date.now() - answers.get(key)?.time < LONGEST_MEMORY)) {
      answers.set(key, { answer: askPage(request), time: Date.now() });
    }
    return structuredClone(answers.get(key).answer);
  }

  FS.mount = (drive, options, place) => {
    if (place === "/drive") {
      askPage = drive.API.request.bind(drive.API);
      drive.API.request = remembering;
    }
    return mount.call(FS, drive, options, place);
  };

  // The kernel never forgets a file, and would wait for ever on one that the learner has deleted.
  FS.lookupNode = (parent, name) => {
    const node = lookupNode.call(FS, parent, name);
    const { mountpoint, type: drive } = parent.mount;
    if (mountpoint === "/drive" && !drive.API.lookup(drive.realPath(node)).ok) {
      FS.destroyNode(node);
      throw new FS.ErrnoError(ERRNO_CODES.ENOENT);
    }
    return node;
  };

  // The usual way to stop a cell needs shared memory, and so headers that a static host does not
  // send. Here the ■ button leaves a file, and Python looks for it when it looks for signals.
  pyodide.setInterruptBuffer({
    get 0() {
      if (!askPage || !interruption || Date.now() - asked < ASKING_INTERVAL) return 0;
      const isWanted = askPage({ method: "lookup", path: interruption }).ok;
      if (isWanted) askPage({ method: "rmdir", path: interruption });
      asked = Date.now();
      return isWanted ? SIGINT : 0;
    },
    set 0(_) {},
  });

  return (connection) => {
    [interruption, asked] = [`.interrupt-${connection}`, Date.now()];
    answers.clear();
  };
}

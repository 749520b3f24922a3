// A JupyterLab extension that looks after a learner's work where it is kept only in their browser:
// saving it as a file, restoring it, and carrying it to a new edition of the lessons.

(() => {
  const { baseUrl, contentsStorageName } = JSON.parse(
    document.getElementById("jupyter-config-data").textContent,
  );
  const UNSAVED_SINCE = `${contentsStorageName}: changed since it was saved as a file`;
  const REMINDING_INTERVAL = 30 * 60_000; // In milliseconds.
  const LARGEST_WORK = 1e9; // In bytes, unpacked.
  const CLUTTER = /(^|\/)(__MACOSX|__pycache__|\.ipynb_checkpoints|\.DS_Store)(\/|$)|\/$/;
  const UPDATE = `
from pathlib import Path
from mnistlab.workbook.updates import update
for line in update(Path()):
    print(line)`;

  const isFromALink = new URLSearchParams(location.search).has("path");
  const zipLibrary = () => import(`${baseUrl}fflate.js`);
  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const isSame = (one, other) => one.length === other.length && one.every((it, n) => it === other[n]);

  // A forced reload bypasses the service worker, through which Python reaches the files.
  navigator.serviceWorker?.getRegistration(baseUrl).then((registration) => {
    const isBypassed = registration?.active && !navigator.serviceWorker.controller;
    const wasBypassed = sessionStorage.getItem("mnistlab-bypassed");
    sessionStorage.setItem("mnistlab-bypassed", isBypassed ? "yes" : "");
    if (isBypassed && !wasBypassed) location.reload();
  });

  /** The learner's folder, as bytes. A file that the browser has not stored comes from the site. */
  function folderIn(contents) {
    async function list(path = "") {
      const { content } = await contents.get(path, { content: true });
      const within = content.map((it) => (it.type === "directory" ? list(it.path) : it));
      return (await Promise.all(within)).flat();
    }

    async function read(path) {
      const { format, content } = await contents.get(path, { content: true });
      if (format === "base64") return Uint8Array.from(atob(content), (it) => it.charCodeAt(0));
      return new TextEncoder().encode(format === "json" ? JSON.stringify(content, null, 1) : content);
    }

    async function write(path, bytes) {
      const folders = path.split("/").slice(0, -1);
      for (const depth of folders.keys()) {
        const folder = folders.slice(0, depth + 1).join("/");
        await contents.get(folder).catch(() => contents.save(folder, { type: "directory" }));
      }
      const content = btoa(Array.from(bytes, (it) => String.fromCharCode(it)).join(""));
      await contents.save(path, { type: "file", format: "base64", content });
    }

    // A listing includes the content of just those files that the browser holds.
    const stored = async () => (await list()).filter((it) => it.content !== null);
    return { list, stored, read, write };
  }

  /** Show `text` above everything else. What is returned shows the outcome, and waits for OK. */
  function announce(text) {
    const words = element("p", { textContent: text, role: "status" });
    words.style.whiteSpace = "pre-wrap";
    const dialog = element("dialog", { className: "jp-ThemedContainer", oncancel: () => false });
    dialog.style.cssText = "max-width: min(36em, 90vw); font: 15px/1.5 var(--jp-ui-font-family)";
    dialog.append(words);
    document.body.append(dialog);
    dialog.showModal();
    return (outcome) => {
      words.textContent = outcome;
      const button = element("button", { textContent: "OK", onclick: () => dialog.close() });
      button.style.cssText = "font: inherit; padding: 0.4em 2em";
      dialog.append(button);
      button.focus();
      return new Promise((resolve) => (dialog.onclose = resolve)).then(() => dialog.remove());
    };
  }

  /** The files in a saved zip, also if it has been unpacked and packed again inside a folder. */
  async function unpack(file) {
    const { unzipSync } = await zipLibrary();
    let [files, size] = [[], 0];
    const filter = (it) => (size += it.originalSize) <= LARGEST_WORK && !CLUTTER.test(it.name);
    try {
      files = Object.entries(unzipSync(new Uint8Array(await file.arrayBuffer()), { filter }));
    } catch {
      throw new Error(`${file.name} is not a whole zip file. Choose one that "Save my work" made.`);
    }
    if (size > LARGEST_WORK) throw new Error(`${file.name} holds more than 1 GB, which is the limit.`);
    const prefix = files[0]?.[0].match(/^[^/]*\//)?.[0];
    if (prefix && files.every(([path]) => path.startsWith(prefix))) {
      files = files.map(([path, bytes]) => [path.slice(prefix.length), bytes]);
    }
    if (!files.some(([path]) => /^[^/]*\.ipynb$/.test(path))) {
      throw new Error(`${file.name} holds no notebooks. Choose a file that "Save my work" made.`);
    }
    const odd = files.find(([path]) => /[%:\\]|(^|\/)\.{0,2}\//.test(path));
    if (odd) throw new Error(`${file.name} holds ${odd[0]}, and this lab cannot keep such a name.`);
    return files;
  }

  function activate({ commands, shell, restored, serviceManager: { contents, kernels } }) {
    const folder = folderIn(contents);
    const documents = () => [...shell.widgets("main")].filter((it) => it.context);
    const saveOpenFiles = () =>
      Promise.all(documents().map(({ context }) => context.model.dirty && context.save()));

    function notify(message, label, commandId) {
      const actions = [{ label, commandId, displayType: "accent" }];
      const options = { autoClose: false, actions };
      const notice = commands.execute("apputils:notify", { message, options });
      return async () => commands.execute("apputils:dismiss-notification", { id: await notice });
    }

    /** Change the folder with nothing open, since an open notebook would be saved over the change. */
    async function whileClosed(text, change) {
      const conclude = announce(text);
      const path = shell.currentWidget?.context?.path;
      let outcome;
      try {
        await saveOpenFiles();
        for (const { context } of documents()) await context.sessionContext.shutdown();
        for (const document of documents()) {
          await document.context.stopSaving?.(); // companion.js gives a notebook this.
          document.dispose();
        }
        outcome = await change();
      } catch (error) {
        outcome = `That could not be finished, and none of your work is lost. ${error.message}`;
      }
      await conclude(outcome);
      if (path) await commands.execute("docmanager:open", { path });
    }

    let [withdrawReminder, reminded] = [null, 0];
    function remind() {
      const since = Math.max(Number(localStorage.getItem(UNSAVED_SINCE) ?? Infinity), reminded);
      if (Date.now() - since < REMINDING_INTERVAL) return;
      reminded = Date.now();
      withdrawReminder?.();
      const message = "Your work is kept only in this browser, which may clear it. Keep a copy too.";
      withdrawReminder = notify(message, "Save my work", "mnistlab:save-work");
    }

    contents.fileChanged.connect(() => {
      if (localStorage.getItem(UNSAVED_SINCE) === null) {
        localStorage.setItem(UNSAVED_SINCE, Date.now());
        navigator.storage?.persist?.(); // Or the browser may clear the work when the disk is full.
      }
      remind();
    });
    document.addEventListener("visibilitychange", saveOpenFiles);

    commands.addCommand("mnistlab:save-work", {
      label: "Save my work",
      caption: "Download all your notebooks, drawings and answers as one file",
      async execute() {
        // A browser that is too full to store a notebook must still be able to hand it over.
        await saveOpenFiles().catch(() => {});
        const listed = await folder.list();
        const files = {};
        // The dates say where the learner left off. A zip's cannot be earlier than 1980.
        for (const file of listed.sort((a, b) => a.last_modified.localeCompare(b.last_modified))) {
          const mtime = file.content === null ? "2000-01-01" : file.last_modified;
          files[file.path] = [await folder.read(file.path), { mtime }];
        }
        for (const { context } of documents().filter((it) => it.context.model.dirty)) {
          files[context.path] = new TextEncoder().encode(context.model.toString());
        }
        const archive = new Blob([(await zipLibrary()).zipSync(files)]);
        const time = new Date().toLocaleString("sv").replace(" ", "-").replaceAll(":", "");
        const download = `mnistlab-work-${time}.zip`; // Swedish writes the year first.
        element("a", { href: URL.createObjectURL(archive), download }).click();
        localStorage.removeItem(UNSAVED_SINCE);
        withdrawReminder?.();
      },
    });

    async function restore(files) {
      const [present, own] = [await folder.list(), await folder.stored()];
      let [number, setAside] = [1, 0];
      while (present.some((it) => it.path.startsWith(`before-restoring-${number}/`))) number++;
      for (const [path, bytes] of files) {
        const old = present.some((it) => it.path === path) && (await folder.read(path));
        if (old && isSame(old, bytes)) continue;
        if (own.some((it) => it.path === path)) {
          await folder.write(`before-restoring-${number}/${path}`, old);
          setAside++;
        }
        await folder.write(path, bytes);
      }
      const note = ` The files that it replaced are in the folder before-restoring-${number}.`;
      return `Your work is restored.${setAside ? note : ""}`;
    }

    commands.addCommand("mnistlab:restore-work", {
      label: "Restore…",
      caption: 'Bring back a file that "Save my work" made, here or on another computer',
      execute() {
        const chooser = element("input", { type: "file", accept: ".zip" });
        chooser.onchange = async () => {
          const files = await unpack(chooser.files[0]).catch((it) => announce("")(it.message));
          if (!files) return;
          await whileClosed("Restoring your work…", () => restore(files));
          await offerNewEdition();
        };
        chooser.click();
      },
    });

    // A stored notebook hides the site's own for ever, so it has to be merged with that.
    async function offerNewEdition() {
      const editionOf = (notebook) => Object.entries(notebook?.metadata?.mnistlab?.edition ?? {});
      const index = await (await fetch(`${baseUrl}api/contents/all.json`)).json();
      for (const { path } of await folder.stored()) {
        if (!path.endsWith(".ipynb") || !index.content.some((it) => it.path === path)) continue;
        const current = await (await fetch(`${baseUrl}files/${path}`, { cache: "no-cache" })).json();
        const own = await new Response(await folder.read(path)).json().catch(() => null);
        if (editionOf(current).length && `${editionOf(own).sort()}` !== `${editionOf(current).sort()}`) {
          const message = "There is a newer edition of the lessons. Your answers will come with you.";
          return notify(message, "Update", "mnistlab:update");
        }
      }
    }

    commands.addCommand("mnistlab:update", {
      execute: () =>
        whileClosed("Carrying your work to the new edition…", async () => {
          const kernel = await kernels.startNew({ name: "python" });
          const request = kernel.requestExecute({ code: UPDATE });
          let printed = "";
          request.onIOPub = ({ content }) => (printed += content.text ?? "");
          const { content } = await request.done;
          await kernel.shutdown();
          if (content.status !== "ok") throw new Error(`${content.evalue}\n${printed}`);
          return printed || "The lessons are the current edition already.";
        }),
    });

    // The other half of this is in drive.mjs.
    commands.commandExecuted.connect(async (_, { id }) => {
      const kernel = shell.currentWidget?.sessionContext?.session?.kernel;
      if (!id.endsWith(":interrupt-kernel") || kernel?.status !== "busy") return;
      const request = `.interrupt-${kernel.clientId}`;
      function withdraw() {
        kernel.statusChanged.disconnect(withdraw);
        saving.then(() => contents.delete(request));
      }
      const saving = contents.save(request, { type: "file" });
      kernel.statusChanged.connect(withdraw);
    });

    // A lesson's link also opens the list of files, for which a tablet has no room.
    let needsRoom = isFromALink && innerWidth < 1000;
    commands.commandExecuted.connect(async (_, { id, result }) => {
      if (!needsRoom || id !== "docmanager:show-in-file-browser") return;
      needsRoom = false;
      await result;
      shell.collapseLeft();
    });

    // A kernel does not outlast the page, so a notebook opens where its cells were last run.
    const seen = new WeakSet();
    async function goToLastRun() {
      const panel = shell.currentWidget;
      if (!panel?.content?.model?.cells || seen.has(panel)) return;
      seen.add(panel);
      await Promise.all([panel.revealed, panel.context.ready]);
      const { content: notebook } = panel;
      const last = notebook.widgets.findLastIndex((it) => it.model.executionCount);
      if (last < 0 || notebook.activeCellIndex > 0) return;
      notebook.activeCellIndex = last;
      await notebook.scrollToItem(last, "center");
    }
    shell.currentChanged.connect(goToLastRun);
    restored.then(goToLastRun).then(remind).then(offerNewEdition);
  }

  const plugin = { id: "mnistlab:work", autoStart: true, activate };
  (window._JUPYTERLAB ??= {}).mnistlab_work = {
    init() {},
    get: async () => () => ({ __esModule: true, default: plugin }),
  };
})();

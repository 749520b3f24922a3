// A JupyterLab extension that helps a learner to stop, to come back, to type in the right place
// and to see small print. launcher.py installs it for one run of `mnistlab lab`, and the lab in a
// browser has it too.

(() => {
  const IMPORT = /^import mnistlab as ml\b/m; // Every lesson's first cell has this line.
  const GAP = "raise NotImplementedError()";
  const WRITTEN_GAP = "YOUR ANSWER HERE";
  const PICTURE = ":is(.jp-RenderedMarkdown, .jp-RenderedImage) img:not(a img)";
  const CATCH_UP = "mnistlab:catch-up";
  const config = JSON.parse(document.getElementById("jupyter-config-data").textContent);
  const opening = JSON.parse(config.mnistlab);
  const isNotebook = (panel) => Boolean(panel?.sessionContext && panel.content?.model?.cells);
  const hasError = ({ model }) => model.outputs?.toJSON().some((it) => it.output_type === "error");

  // Select the cell at which the learner left off. A reloaded page stays where it was.
  async function goToOpeningCell(panel) {
    if (!opening.cellId || panel.context.path !== opening.notebook) return;
    if (sessionStorage.getItem("mnistlab-opened") === opening.launch) return;
    sessionStorage.setItem("mnistlab-opened", opening.launch);
    await panel.revealed;
    await panel.content.setFragment(`#cell-id=${opening.cellId}`);
    // In the middle, so that the words that introduce it show too.
    await panel.content.scrollToItem(panel.content.activeCellIndex, "center");
  }

  // JupyterLab shows a text cell's source on a double-click, but leaves the keys as shortcuts.
  function editOnDoubleClick(notebook) {
    notebook.node.addEventListener("dblclick", (event) => {
      const clicked = event.composedPath();
      setTimeout(() => {
        const cell = notebook.activeCell; // JupyterLab has had its turn by this time.
        if (cell?.rendered === false && clicked.includes(cell.node)) notebook.mode = "edit";
      });
    });
  }

  // Autosaves come every few seconds. A save that overtook one would find that the file had changed,
  // and ask the learner whether to overwrite it.
  function saveInTurn(context) {
    const save = context.save.bind(context);
    let latest = Promise.resolve();
    context.save = () => (latest = latest.then(save, save));
    // Closing a notebook while a save waits for its turn would be reported as a failure to save.
    context.stopSaving = () => {
      context.save = async () => {};
      return latest.catch(() => {});
    };
  }

  // Hear an event before JupyterLab can take it for a shortcut, for as long as a notebook is open.
  function listenFirst(notebook, type, listener) {
    window.addEventListener(type, listener, true);
    notebook.disposed.connect(() => window.removeEventListener(type, listener, true));
  }

  // Until a cell is clicked into, letters are shortcuts: the `r` of `return` would make it a Raw
  // cell. In an answer that has not been begun, they go into its gap. A written answer's gap also
  // gives way to whatever is typed or pasted on its line.
  function typeIntoGaps(notebook) {
    function redirect(event) {
      const cell = notebook.activeCell;
      const gap = { code: GAP, markdown: WRITTEN_GAP }[cell?.model.type];
      const offset = gap && cell.editor ? cell.model.sharedModel.getSource().indexOf(gap) : -1;
      if (offset < 0) return;
      const { editor } = cell;
      if (notebook.mode === "command") {
        const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
        if (!/^\w$/.test(event.key) || isShortcut || event.target !== cell.node) return;
        event.stopPropagation();
        notebook.mode = "edit";
        cell.processMessage({ type: "update-request" }); // A text cell must show its editor at once.
        editor.focus();
      } else {
        const isWriting = event.type === "paste" || /^(.|Enter|Dead|Process)$/u.test(event.key);
        const isOnGap = editor.getLine(editor.getCursorPosition().line) === WRITTEN_GAP;
        if (!isWriting || !isOnGap || !editor.hasFocus()) return;
      }
      const [start, end] = [0, gap.length].map((it) => editor.getPositionAt(offset + it));
      editor.setSelection({ start, end });
    }
    for (const type of ["keydown", "paste"]) listenFirst(notebook, type, redirect);
  }

  // A narrow notebook shrinks its pictures until their numbers cannot be read. A click, or Enter,
  // shows one across the whole window.
  function enlargePictures(notebook) {
    function offer() {
      for (const picture of notebook.node.querySelectorAll(`${PICTURE}:not([tabindex])`)) {
        Object.assign(picture, { tabIndex: 0, title: "Click or press Enter to enlarge" });
        picture.style.cursor = "zoom-in";
      }
    }
    offer();
    new MutationObserver(offer).observe(notebook.node, { childList: true, subtree: true });

    function enlarge(event) {
      const { target } = event;
      const isAsked = event.type === "click" || (event.key === "Enter" && !event.shiftKey);
      if (!isAsked || !notebook.node.contains(target) || !target.matches(PICTURE)) return;
      event.preventDefault();
      event.stopPropagation();
      const dialog = document.createElement("dialog");
      dialog.ariaLabel = "Enlarged picture";
      dialog.style.cssText = `max-width: none; max-height: 96vh; padding: 0; cursor: zoom-out;
        border: 1px solid #888; box-shadow: 0 0 0 100vmax #0009`;
      const close = Object.assign(document.createElement("button"), { textContent: "Close (Esc)" });
      close.style.cssText = "position: sticky; top: 4px; display: block; margin: 4px 4px 0 auto";
      const picture = Object.assign(new Image(), { src: target.src, alt: target.alt });
      picture.style.cssText = `display: block; width: min(96vw, ${2 * target.naturalWidth}px)`;
      dialog.onclick = ({ detail: clicks }) => clicks < 2 && dialog.close();
      dialog.onclose = () => dialog.remove();
      dialog.append(close, picture);
      document.body.append(dialog);
      dialog.showModal();
    }
    for (const type of ["click", "keydown"]) listenFirst(notebook, type, enlarge);
  }

  // Call `report` with whether a cell has just lacked a name that an unrun cell above may supply.
  function watchNames({ sessionContext, content }, report) {
    const run = new Set();
    const isUnrun = ({ model }) =>
      model.type === "code" && !run.has(model.sharedModel.getSource().trim());
    let lacksName = false;
    sessionContext.statusChanged.connect((_, status) => {
      if (status.endsWith("restarting")) run.clear();
    });
    sessionContext.iopubMessage.connect((_, { header, content: message }) => {
      if (header.msg_type === "execute_input") run.add(message.code.trim()).add("");
      const isNameError = header.msg_type === "error" && message.ename === "NameError";
      if (!isNameError && !lacksName) return;
      const last = content.widgets.findLastIndex((it) => it.model.type === "code" && !isUnrun(it));
      lacksName = content.widgets.slice(0, Math.max(last, 0)).some(isUnrun);
      if (isNameError || !lacksName) report(lacksName);
    });
  }

  // Call `report` with whether the notebook's kernel lacks the lesson's first cell.
  function watchKernel({ sessionContext }, report) {
    async function ask() {
      const question = { code: "", silent: true, user_expressions: { ran: "'ml' in globals()" } };
      const future = sessionContext.session?.kernel?.requestExecute(question);
      const reply = await future?.done.catch(() => null); // The kernel may go away first.
      if (reply) report(reply.content.user_expressions?.ran.data?.["text/plain"] === "False");
    }
    sessionContext.ready.then(ask);
    sessionContext.kernelChanged.connect(ask);
    sessionContext.statusChanged.connect((_, status) => {
      if (status.endsWith("restarting")) report(true);
    });
    sessionContext.iopubMessage.connect((_, { header, content }) => {
      if (header.msg_type === "execute_input" && IMPORT.test(content.code)) report(false);
    });
  }

  function activate({ commands, shell, restored }) {
    const needsCells = new Map();
    let notice = null;

    commands.addCommand(CATCH_UP, {
      async execute() {
        const notebook = shell.currentWidget.content;
        await commands.execute("notebook:run-all-above");
        // Show the cell that stopped the run, if one did. New outputs have moved the page anyway.
        const failed = notebook.widgets.slice(0, notebook.activeCellIndex).findIndex(hasError);
        await notebook.scrollToItem(failed < 0 ? notebook.activeCellIndex : failed, "center");
      },
    });

    // Offer to catch up for as long as the selected cell needs cells that have not been run.
    function updateNotice() {
      const panel = shell.currentWidget;
      const { widgets, activeCellIndex } = needsCells.get(panel) ? panel.content : { widgets: [] };
      const isBehind = widgets
        .slice(0, activeCellIndex)
        .some(({ model }) => model.type === "code" && IMPORT.test(model.sharedModel.getSource()));
      if (isBehind && !notice) {
        const actions = [{ label: "Run all above", displayType: "accent", commandId: CATCH_UP }];
        notice = commands.execute("apputils:notify", {
          message: `${opening.greeting} The cells above need to be run before you go on.`,
          options: { autoClose: false, actions },
        });
        opening.greeting = "";
      } else if (!isBehind) {
        dismissNotice();
      }
    }

    function dismissNotice() {
      notice?.then((id) => commands.execute("apputils:dismiss-notification", { id }));
      notice = null;
    }

    function follow() {
      const panel = shell.currentWidget;
      if (isNotebook(panel) && !needsCells.has(panel)) {
        needsCells.set(panel, false);
        panel.disposed.connect(() => needsCells.delete(panel));
        panel.content.activeCellChanged.connect(updateNotice);
        saveInTurn(panel.context);
        editOnDoubleClick(panel.content);
        typeIntoGaps(panel.content);
        enlargePictures(panel.content);
        goToOpeningCell(panel);
        function report(isBehind) {
          needsCells.set(panel, isBehind);
          updateNotice();
        }
        watchKernel(panel, report);
        watchNames(panel, (isBehind) => {
          dismissNotice(); // It may have been closed, and then only a new one is seen.
          report(isBehind);
        });
      }
      updateNotice();
    }
    shell.currentChanged.connect(follow);
    restored.then(follow);

    // File > Shut Down does not save. This does, while it asks whether the learner is sure. An
    // unchanged notebook is left alone, because the files' dates say where the learner left off.
    commands.commandExecuted.connect((_, { id }) => {
      if (id === "filemenu:shutdown" && commands.isToggled("docmanager:toggle-autosave")) {
        for (const { context } of shell.widgets("main")) {
          if (context?.model.dirty) context.save();
        }
      }
    });
  }

  // This is all that JupyterLab asks of a prebuilt extension, so there is nothing to build.
  const plugin = { id: "mnistlab:companion", autoStart: true, activate };
  window._JUPYTERLAB ??= {};
  window._JUPYTERLAB.mnistlab = {
    init() {},
    get: async () => () => ({ __esModule: true, default: plugin }),
  };
})();

// A JupyterLab extension that helps a learner to stop and to come back. launcher.py installs it
// for one run of `mnistlab lab`.

(() => {
  const IMPORT = /^import mnistlab as ml\b/m; // Every lesson's first cell has this line.
  const GAP = "raise NotImplementedError()";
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

  // Until a cell is clicked into, letters are shortcuts: the `r` of `return` would make it a Raw
  // cell. In an exercise that has not been begun, they go into its gap.
  function typeIntoGaps(notebook) {
    function redirect(event) {
      const cell = notebook.activeCell;
      const isLetter = /^\w$/.test(event.key) && !(event.ctrlKey || event.metaKey || event.altKey);
      if (!isLetter || notebook.mode !== "command" || event.target !== cell?.node) return;
      const offset = cell.model.sharedModel.getSource().indexOf(GAP);
      if (offset < 0 || cell.model.type !== "code" || !cell.editor) return;
      event.stopPropagation();
      notebook.mode = "edit";
      cell.editor.focus();
      const [start, end] = [0, GAP.length].map((it) => cell.editor.getPositionAt(offset + it));
      cell.editor.setSelection({ start, end });
    }
    window.addEventListener("keydown", redirect, true);
    notebook.disposed.connect(() => window.removeEventListener("keydown", redirect, true));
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
        editOnDoubleClick(panel.content);
        typeIntoGaps(panel.content);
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

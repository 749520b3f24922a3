// The frame round every widget, and its line to Python. The other end is in base.py.

import { html } from "./elements.js";

/** An anywidget module. `build(python)` returns the elements that go inside the frame. */
export function widget(title, build) {
  function render({ model, el }) {
    const listeners = [];
    const listen = (event, listener) => {
      model.on(event, listener);
      listeners.push([event, listener]);
    };
    const waiting = new Map();
    listen("msg:custom", ({ answered, succeeded }) => {
      waiting.get(answered)?.(succeeded);
      waiting.delete(answered);
    });

    const subtitle = html("span.note");
    const firstDraws = [];
    const python = {
      subtitle,
      get: (name) => model.get(name),

      /** Call `draw` with an attribute's value, at the start and whenever Python changes it. */
      watch(name, draw) {
        firstDraws.push(() => draw(model.get(name)));
        listen(`change:${name}`, firstDraws.at(-1));
      },

      /** Run a method in Python. When it has finished, the promise says whether all went well. */
      ask(action, details = {}, buffers = []) {
        const id = Math.random().toString(36);
        model.send({ id, action, details }, undefined, buffers);
        return new Promise((resolve) => waiting.set(id, resolve));
      },
    };

    const problem = html("div.message.bad", { role: "alert" });
    python.watch("_problem", (text) => (problem.textContent = text ?? ""));
    const header = html("div.header", {}, html("strong", {}, title), subtitle);
    // Without the last attribute, JupyterLab would take keys pressed here for its own shortcuts.
    const options = { role: "group", "aria-label": title, "data-lm-suppress-shortcuts": "true" };
    el.append(html("div.widget", options, header, problem, build(python)));
    for (const draw of firstDraws) draw();
    return () => listeners.forEach(([event, listener]) => model.off(event, listener));
  }
  return { render };
}

/**
 * Wrap `request` so that only one is ever under way, and of those that wait only the last is made.
 * A pointer moves faster than Python answers, and a queue would fall further and further behind.
 */
export function latestOnly(request) {
  let next = null;
  let underWay = null;
  async function work() {
    while (next) {
      const details = next;
      next = null;
      await request(...details);
    }
    underWay = null;
  }
  return (...details) => {
    next = details;
    return (underWay ??= work());
  };
}

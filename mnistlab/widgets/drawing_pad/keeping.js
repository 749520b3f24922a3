// The drawings that have been kept: adding one, and choosing any to relabel or remove.

import { arrow, button, carefulButton, html, labelled, option, row } from "../static/elements.js";
import { pictureOf } from "../static/pictures.js";

const SHELF_LENGTH = 12;

/** One page of thumbnails. The list has the focus, and not a tile, so a new page cannot lose it. */
function shelf(python) {
  const move = (by) => python.ask("move", { by });
  function onkeydown(event) {
    const [across, down] = arrow(event) ?? [];
    const { total } = python.get("_kept");
    const by = { Home: -total, End: total }[event.key] ?? across + SHELF_LENGTH * down;
    if (Number.isNaN(by)) return;
    event.preventDefault();
    move(by);
  }
  const description = "Kept drawings. The arrow keys choose one.";
  const options = { tabindex: 0, role: "listbox", "aria-label": description, onkeydown };
  const list = html("div.kept", options);
  const [earlier, later] = [-1, 1].map((way) => {
    const turn = button(way < 0 ? "‹" : "›", () => move(way * SHELF_LENGTH));
    turn.ariaLabel = turn.title = way < 0 ? "Earlier drawings" : "Later drawings";
    return turn;
  });
  const prefix = `ml-kept-${Math.random().toString(36).slice(2)}`;

  python.watch("_kept", ({ tiles, first, chosen, total }) => {
    function tile({ picture, label }, place) {
      const [position, name] = [first + place, python.get("_classes")[label] ?? label];
      const options = {
        id: `${prefix}-${position}`,
        role: "option",
        title: `Drawing ${position + 1} of ${total}: ${name}`,
        "aria-selected": String(position === chosen),
        onclick: () => python.ask("choose", { position }, { near: list }),
      };
      const image = pictureOf(picture, `Drawing ${position + 1} of ${total}`);
      return html("div.tile", options, image, html("span", {}, name));
    }
    list.replaceChildren(...tiles.map(tile));
    list.setAttribute("aria-activedescendant", total ? `${prefix}-${chosen}` : "");
    // Not `disabled`, which would throw the keyboard's focus out of the widget.
    earlier.ariaDisabled = first === 0;
    later.ariaDisabled = first + tiles.length === total;
  });
  return html("div.shelf", {}, earlier, list, later);
}

export function keepingPanel(python, surface, read) {
  const chooser = html("select", { onchange: nameTheLabel });
  const label = () => ({ label: Number(chooser.value) });
  const keep = carefulButton("Keep", keepTheDrawing, "primary");
  const relabel = carefulButton("", () => python.ask("relabel", label()));
  const remove = carefulButton("Remove", () => python.ask("remove"));
  // A key that is held down would remove one drawing after another.
  remove.addEventListener("keydown", (event) => event.repeat && event.preventDefault());
  const save = carefulButton("Save as IDX", () => python.ask("save"));
  const [count, problems] = [html("span.note", { role: "status" }), html("div.message.warning")];

  async function keepTheDrawing() {
    await read(); // So that the drawing kept is the one on the screen, to its last stroke.
    if (await python.ask("keep", label(), { near: keep })) surface.clear();
  }
  function nameTheLabel() {
    relabel.textContent = `Relabel as ${chooser.selectedOptions[0]?.text}`;
  }

  python.watch("_classes", (names) => {
    chooser.replaceChildren(...names.map((name, number) => option(number, name)));
    nameTheLabel();
  });
  python.watch("_kept", (kept) => {
    count.textContent = kept.count;
    problems.textContent = kept.problems.join("\n");
    relabel.ariaDisabled = remove.ariaDisabled = kept.total === 0;
  });
  return html(
    "div.panel.keeping",
    {},
    row(labelled("Label", chooser), keep, save, count),
    row(shelf(python), row(relabel, remove)),
    problems,
  );
}

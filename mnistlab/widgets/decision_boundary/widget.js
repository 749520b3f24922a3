import { button, html, labelled, option, percent, row } from "../static/elements.js";
import { say, svg, whole } from "../static/elements.js";
import { widget } from "../static/frame.js";
import { lineChart } from "../static/line_chart.js";
import { dots, planeMap } from "./plane_map.js";
import { wiring } from "./wiring.js";

const FRAME = 33; // The shortest, in milliseconds.
const MENU_NAMES = {
  noise: "Noise",
  points: "Training points",
  network: "Activation",
  learning_rate: "Learning rate",
  batch_size: "Batch size",
  weight_decay: "Weight decay",
};
const KEY =
  "Red is positive and blue negative, and a thick line is a large weight. " +
  "Point at a unit to enlarge it.";
const SIGMOID_KEY = `${KEY} A sigmoid is red above 0.5 and blue below.`;

/** The patterns, and a menu for each of the other settings. */
function settingsPanel(python) {
  const { menus, samples } = python.get("_choices");
  const choose = (name, value) => python.ask("choose", { name, value });
  const patterns = menus.pattern.map((name) => {
    const sample = svg("svg", { viewBox: "0 0 100 100" }, dots(samples[name], "sample", 3.4));
    const options = { type: "button", onclick: () => choose("pattern", name) };
    return html("button.pattern", options, sample, name);
  });
  const fields = Object.entries(MENU_NAMES).map(([name, text]) => {
    const choices = menus[name].map((value) => option(value, value === "own" ? "your own" : value));
    const onchange = () => choose(name, menus[name][menu.selectedIndex]);
    const menu = html("select", { onchange }, choices);
    python.watch("_setup", ({ settings }) => (menu.value = settings[name]));
    return labelled(text, menu);
  });
  python.watch("_setup", ({ settings }) => {
    patterns.forEach((each, at) => (each.ariaPressed = menus.pattern[at] === settings.pattern));
  });
  return html("div.setup", {}, html("div.patterns", {}, patterns), fields);
}

/** A pair of buttons that call `onchange` with -1 and 1. */
function fewerAndMore(what, least, most, onchange) {
  const [fewer, more] = [button("−", () => onchange(-1)), button("+", () => onchange(1))];
  [fewer.ariaLabel, more.ariaLabel] = [`Fewer ${what}`, `More ${what}`];
  return {
    element: html("span.fewer-more", {}, fewer, more),
    show: (count) => ([fewer.ariaDisabled, more.ariaDisabled] = [count <= least, count >= most]),
  };
}

/** The buttons for the number of hidden layers, and the heads of the network's columns. */
function shapeControls(python) {
  const { mostLayers, mostUnits } = python.get("_choices");
  const depth = fewerAndMore("hidden layers", 0, mostLayers, (by) => python.ask("deepen", { by }));
  const widths = Array.from({ length: mostLayers }, (_, layer) => {
    const widen = (by) => python.ask("widen", { layer, by });
    return fewerAndMore(`units in layer ${layer + 1}`, 1, mostUnits, widen);
  });
  const count = html("span");
  python.watch("_setup", ({ settings: { hidden } }) => {
    depth.show(hidden.length);
    count.textContent = `${hidden.length || "No"} hidden layer${hidden.length > 1 ? "s" : ""}`;
    widths.forEach(({ element, show }, layer) => {
      element.hidden = layer >= hidden.length;
      show(hidden[layer]);
    });
  });
  const [first, last] = ["Inputs", "Output"].map((text) => html("span.heading", {}, text));
  const heads = html("div.heads", {}, first, widths.map(({ element }) => element), last);
  return { depth: row(depth.element, count), heads };
}

/** Play and Pause. Python does nothing unless it is asked, so no run is ever left going unseen. */
function playButton(python) {
  let [isPlaying, isAsking] = [false, false];
  const element = button("Play", () => setPlaying(!isPlaying), "primary");
  async function setPlaying(wanted) {
    isPlaying = wanted && !python.get("_view").trouble;
    element.textContent = isPlaying ? "Pause" : "Play";
    if (isAsking) return;
    isAsking = true;
    for (let seconds = FRAME / 1000; isPlaying; ) {
      const start = performance.now();
      const pause = new Promise((resolve) => setTimeout(resolve, FRAME));
      if (!(await python.ask("burst", { seconds }, { near: element }))) setPlaying(false);
      await pause;
      await new Promise(requestAnimationFrame); // A hidden tab gets no frames, and so waits.
      seconds = Math.min(0.5, (performance.now() - start) / 1000); // A slow frame does more.
    }
    isAsking = false;
  }
  python.whenRemoved(() => setPlaying(false));
  return { element, pause: () => setPlaying(false) };
}

function lossCurves({ losses, epochs }) {
  const curve = (at) => ({
    points: losses.map((point) => [point[0], point[at]]),
    colour: at === 1 ? "var(--ml-ink)" : "var(--ml-colour-4)",
    dashed: at === 2,
  });
  const high = Math.min(2, Math.max(0.7, ...losses.flatMap((point) => point.slice(1))));
  const size = { width: 280, height: 118, left: 30, right: 16, bottom: 28 };
  const options = { epochs: Math.max(5, epochs), low: 0, high, format: String, size };
  return lineChart("Loss", [curve(1), curve(2)], options);
}

export default widget("Decision boundary", (python) => {
  const play = playButton(python);
  const step = button("Step", () => (play.pause(), python.ask("step")));
  const reset = button("Reset", () => python.ask("reset"));
  const onswitch = (name) => python.ask("switch", { name });
  const [map, network] = [planeMap(), wiring(python.get("_choices"), onswitch, drawMap)];
  const { depth, heads } = shapeControls(python);
  const onchange = () => map.revealHeldOut(heldOut.checked);
  const heldOut = html("input", { type: "checkbox", checked: true, onchange });
  const [counter, title, key] = [html("span.note.counter"), html("span.heading"), html("div.note")];
  const [chart, trouble] = [html("div"), html("div.message.warning", { role: "status" })];
  const [trainScore, heldOutScore] = [html("span"), html("span")];

  function drawMap() {
    const [{ layers, lead }, unit] = [python.get("_view"), network.look()];
    map.show(unit?.picture ?? layers?.at(-1).maps[0], lead, Boolean(unit));
    say(title, unit?.name ?? "The network's answer");
    const isSigmoid = python.get("_setup").settings.network === "sigmoid";
    say(key, unit ? `${unit.name}. ${unit.words}` : isSigmoid ? SIGMOID_KEY : KEY);
  }

  function draw() {
    const [{ settings }, view] = [python.get("_setup"), python.get("_view")];
    network.arrange(settings);
    network.show(view.layers);
    drawMap();
    const own = `Worked out by ${python.get("_choices").credit}`;
    say(python.subtitle, settings.network === "own" ? own : "Worked out by mnistlab's own network");
    say(counter, `step ${whole(view.steps)}, epoch ${whole(Math.floor(view.epochs + 1e-6))}`);
    [trainScore, heldOutScore].forEach((score, at) => {
      const [loss, right] = [view.losses.at(-1)?.[at + 1], percent(view.accuracies[at], 0)];
      const figures = view.trouble ? "" : `: loss ${loss.toFixed(3)}, ${right} right`;
      say(score, ["Training (dots)", "Held out (rings)"][at] + figures);
    });
    chart.replaceChildren(lossCurves(view));
    say(trouble, view.trouble || view.fault);
    play.element.ariaDisabled = step.ariaDisabled = Boolean(view.trouble);
    if (view.trouble) play.pause();
  }
  python.watch("_setup", map.showPoints);
  for (const name of ["_setup", "_view"]) python.watch(name, draw);

  const scores = html("div.scores", {}, trainScore, heldOutScore);
  const board = html(
    "div.board",
    {},
    html("div.transport", {}, row(play.element, step, reset, counter), depth),
    html("div.panel.result", {}, row(title, labelled("Show held out", heldOut)), map.element),
    html("div.units", {}, heads, network.element),
    html("div.remarks", {}, trouble, key),
    html("div.losses", {}, scores, chart),
  );
  new IntersectionObserver((changes) => changes.at(-1).isIntersecting || play.pause()).observe(board);
  return [settingsPanel(python), board];
});

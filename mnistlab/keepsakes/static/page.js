// Joins the pad to the network, and shows what happens inside it.

import { sketch } from "../../widgets/drawing_pad/sketch.js";
import { html } from "../../widgets/static/elements.js";
import { bytesOf, unpackNetwork } from "./network.js";
import { prepare } from "./prepare.js";

const MOST_BARS = 10;
const PATTERNS = 4;
const BLANK = new Array(784).fill(0);
const [WHITE, WARM, COOL] = [[255, 255, 255], [255, 176, 59], [86, 180, 255]];
const UNLIT = "#ffffff18";

const byId = (id) => document.getElementById(id);
const stored = JSON.parse(byId("network").textContent);
const network = unpackNetwork(stored);
const strongest = (values) => values.reduce((most, it) => Math.max(most, Math.abs(it)), 1e-9);
const highestFirst = (values) => [...values.keys()].sort((a, b) => values[b] - values[a]);

/** Values as light on black, in rows. `gap` parts the cells, so that each can be told apart. */
function picture(values, columns, { colour = WARM, gap = 0 } = {}) {
  const [cell, most] = [gap ? 16 : 1, strongest(values)];
  const height = cell * Math.ceil(values.length / columns);
  const canvas = html(gap ? "canvas.cells" : "canvas", { width: cell * columns, height });
  const context = canvas.getContext("2d");
  values.forEach((value, place) => {
    const [x, y] = [cell * (place % columns), cell * Math.floor(place / columns)];
    const light = `rgba(${value < 0 ? COOL : colour}, ${Math.abs(value) / most})`;
    for (const style of gap ? [UNLIT, light] : [light]) {
      context.fillStyle = style;
      context.fillRect(x + gap, y + gap, cell - 2 * gap, cell - 2 * gap);
    }
  });
  return canvas;
}

function stage(heading, words, content) {
  const caption = html("figcaption", {}, html("b", {}, heading), words);
  return html("figure", {}, content, caption);
}

/** The weights of the first layer's most active neurons, each as an image. */
function patterns(activity) {
  const { weights, bias } = network.layers[0];
  const weightsOf = (neuron) => BLANK.map((_, pixel) => weights[pixel * bias.length + neuron]);
  const neurons = activity.some(Boolean) ? highestFirst(activity).slice(0, PATTERNS) : [];
  const pictures = neurons.map((neuron) => picture(weightsOf(neuron), 28));
  const words = "For the most active neurons: ink on orange excites, and ink on blue calms.";
  return stage("Layer 1's weights", words, html("div.patterns", {}, pictures));
}

function showLayers(pixels, { hidden, probabilities }) {
  const words = "Your drawing is cropped, shrunk to 784 pixels, and centred.";
  const stages = [stage("The input", words, picture(pixels, 28, { colour: WHITE }))];
  hidden.forEach((values, number) => {
    const source = number ? `layer ${number}` : "the pixels";
    const words = `${values.length} neurons look at ${source}. The bright ones respond.`;
    const cells = picture(values, Math.ceil(Math.sqrt(values.length)), { gap: 1 });
    stages.push(stage(`Layer ${number + 1}`, words, cells));
    if (!number) stages.push(patterns(values));
  });
  if (!hidden.length) stages.push(patterns(probabilities));
  byId("layers").replaceChildren(...stages);
}

/** No network is ever quite certain, so this never says 100%. */
const wholePercent = (share) => Math.min(99, Math.round(100 * share));

function showAnswer(probabilities) {
  const order = highestFirst(probabilities);
  const best = probabilities[order[0]];
  byId("answer").textContent = best ? stored.names[order[0]] : "?";
  byId("sureness").textContent = best ? `${wholePercent(best)}% sure` : "";
  const bar = (label) =>
    html(
      best && label === order[0] ? "li.chosen" : "li",
      { style: `--share: ${probabilities[label]}` },
      html("span.name", {}, stored.names[label]),
      html("span.bar"),
      html("span.share", {}, best ? `${wholePercent(probabilities[label])}%` : ""),
    );
  byId("bars").replaceChildren(...order.slice(0, MOST_BARS).sort((a, b) => a - b).map(bar));
}

function show(pixels) {
  const reading = network.read(pixels ?? BLANK);
  // A network has an opinion even of a blank pad, which would only puzzle a visitor.
  if (!pixels) for (const values of [...reading.hidden, reading.probabilities]) values.fill(0);
  showAnswer(reading.probabilities);
  showLayers(pixels ?? BLANK, reading);
}

let isWaiting = false;
const pad = sketch(() => {
  if (isWaiting) return; // A finger reports its place more often than the screen is drawn.
  isWaiting = true;
  requestAnimationFrame(() => {
    isWaiting = false;
    const [ink, example] = [pad.ink(), pad.photo()];
    byId("invitation").hidden = Boolean(example) || ink.pixels.some(Boolean);
    show(example?.pixels ?? prepare(ink, stored.isDigits));
  });
});

byId("invitation").textContent = "Draw here";
byId("pad").prepend(pad.element);
byId("undo").onclick = pad.undo;
byId("clear").onclick = pad.clear;
for (const example of stored.examples) {
  const pixels = bytesOf(example.pixels);
  const image = picture(pixels, 28, { colour: WHITE });
  const onclick = () => pad.showPhoto({ image, pixels });
  const options = { onclick, "aria-label": `A test image of ${example.name}` };
  byId("examples").append(html("button", options, image, !stored.isDigits && example.name));
}
show(null);

// For anyone who opens the browser's console.
globalThis.mnistlab = { read: network.read, prepare, ink: pad.ink };

import { button, carefulButton, clamp, html, labelled, option } from "../static/elements.js";
import { panel, row, short, watchWidth } from "../static/elements.js";
import { latestOnly, widget } from "../static/frame.js";
import { networkDiagram } from "./network_diagram.js";

const BEFORE_THE_START = {
  title: "Only the input, the weights and the biases are known. Press Next to send it forwards.",
  found: [],
  working: [],
};
const ROUNDED = "≈ means rounded, so your last digit may differ.";

function parameterOptions(sizes) {
  const counting = (count) => Array.from({ length: count }, (_, number) => number);
  return counting(sizes.length - 1).flatMap((before) => {
    const [n, inputs, outputs] = [before + 1, counting(sizes[before]), counting(sizes[before + 1])];
    const weight = (i, k) => option(`w${n} ${i} ${k}`, `layer ${n}, weight ${i} → ${k}`);
    const biases = outputs.map((k) => option(`b${n} ${k}`, `layer ${n}, bias ${k}`));
    return [...inputs.flatMap((i) => outputs.map((k) => weight(i, k))), ...biases];
  });
}

function comparison({ slope, amount, before, after, measured, agrees, atBend }) {
  const figure = (number) => short(number, 5);
  const term = (number) => (number < 0 ? `(${figure(number)})` : figure(number));
  const [from, to] = [before, after].map((loss) => Number(loss.toFixed(5))); // As they are shown.
  const lines = [
    `slope × nudge: ${term(slope)} × ${term(amount)} ≈ ${figure(slope * amount)}`,
    `real change:   ${figure(to)} − ${term(from)} = ${figure(to - from)}`,
  ];
  const tiny = `A tiny nudge measures a slope of ${figure(measured)}`;
  const [kind, conclusion] = agrees
    ? ["good", `${tiny}, just as backpropagation says.`]
    : atBend
      ? ["warning", `${tiny}. A sum is exactly at ReLU's bend, where there is no one slope.`]
      : ["bad", `${tiny}, but backpropagation says ${figure(slope)}. One of the rules is wrong.`];
  return [html("pre.working", {}, lines.join("\n")), html(`div.message.${kind}`, {}, conclusion)];
}

function nudgePanel(python) {
  const ask = latestOnly((details) => python.ask("nudge", details));
  function nudge() {
    const [name, ...index] = which.value.split(" ");
    return ask({ name, index: index.map(Number), amount: Number(amount.value) });
  }
  const which = html("select", { onchange: nudge }, parameterOptions(python.get("_network").sizes));
  const { name, index, amount: value } = python.get("_trial") ?? { name: "w1", index: [0, 0] };
  which.value = [name, ...index].join(" ");
  const amount = html("input", { type: "range", min: -1, max: 1, step: 0.01, oninput: nudge });
  amount.value = value ?? 0.1;
  const result = html("div.panel", { role: "status" });
  python.watch("_trial", (trial) => result.replaceChildren(...(trial ? comparison(trial) : [])));

  const keep = carefulButton("Keep the nudge", () => nudge().then(() => python.ask("keep")));
  const restore = button("Restore the weights", () => python.ask("restore"));
  const controls = row(labelled("Nudge", which), labelled("by", amount));
  const title = "Does the slope foretell the change in loss?";
  return {
    element: panel(title, controls, row(keep, restore), result),
    choose(name, index) {
      which.value = [name, ...index].join(" ");
      nudge();
    },
  };
}

export default widget("Backpropagation stepper", (python) => {
  const key = html("span.slope", {}, "the slope of the loss for it");
  python.subtitle.append("Under each number, on the way back: ", key);
  let [taken, width] = [0, 800];
  const move = (by) => () => {
    taken += by;
    draw();
  };
  const [back, next] = [button("Back", move(-1)), button("Next", move(1), "primary")];
  const classes = Array.from({ length: python.get("_network").sizes.at(-1) }, (_, k) => option(k));
  const relabel = () => python.ask("label", { label: Number(label.value) });
  const label = html("select", { onchange: relabel }, classes);
  const [count, diagram] = [html("span.note"), html("div.diagram")];
  const account = html("div.account", { role: "status" });
  const [nudging, stopped] = [nudgePanel(python), html("div.message.bad", { role: "alert" })];

  function draw() {
    const [network, trial] = [python.get("_network"), python.get("_trial")];
    const { steps, given, credits, failure } = network;
    taken = clamp(taken, 0, steps.length);
    const step = steps[taken - 1] ?? BEFORE_THE_START;
    const known = new Set([...given, ...steps.slice(0, taken).flatMap((each) => each.found)]);
    const chosen = trial && [trial.name, ...trial.index].join(" ");
    const fresh = new Set(step.found);
    const view = { width, known, fresh, chosen, onchoose: nudging.choose };
    diagram.replaceChildren(networkDiagram(network, view));

    const heading = step.rule ? `Worked out by ${credits[step.rule]}` : "The start";
    const working = html("pre.working", {}, step.working.join("\n").replaceAll("-", "−"));
    const note = working.textContent.includes("≈") && html("div.note", {}, ROUNDED);
    account.replaceChildren(panel(heading, html("div", {}, step.title), working, note));
    stopped.textContent = failure && `The pass stops after step ${steps.length}.\n${failure}`;
    count.textContent = `Step ${taken} of ${steps.length}`;
    back.ariaDisabled = taken === 0;
    next.ariaDisabled = taken === steps.length;
    label.value = network.label;
  }
  python.watch("_network", draw);
  python.watch("_trial", draw);
  watchWidth(diagram, (measured) => {
    width = measured;
    draw();
  });

  return [
    row(back, next, count, labelled("Label", label)),
    diagram,
    html("div.columns.footer", {}, account, html("div.panel", {}, stopped, nudging.element)),
  ];
});

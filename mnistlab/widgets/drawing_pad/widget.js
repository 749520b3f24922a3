import { button, html, panel, row } from "../static/elements.js";
import { latestOnly, widget } from "../static/frame.js";
import { paint, pictureOf, probabilityBars } from "../static/pictures.js";
import { keepingPanel } from "./keeping.js";
import { sketch } from "./sketch.js";

const LONGEST_PHOTO_SIDE = 1200;
const MOST_BYTES = 8e6; // Jupyter drops the connection at a message of 10 MB.

/** A file as {name, bytes, image}. A phone's photo is far too large to send as it is. */
async function openPhoto(file) {
  const image = await createImageBitmap(file).catch(() => null);
  let sent = file.slice(0, MOST_BYTES); // If the browser cannot read it, Python can, or says why.
  if (image) {
    const scale = Math.min(1, LONGEST_PHOTO_SIDE / Math.max(image.width, image.height));
    const [width, height] = [image.width, image.height].map((side) => Math.ceil(side * scale));
    const canvas = new OffscreenCanvas(width, height);
    Object.assign(canvas.getContext("2d"), { imageSmoothingQuality: "high" });
    canvas.getContext("2d").drawImage(image, 0, 0, width, height);
    sent = await canvas.convertToBlob();
  }
  return { name: file.name, bytes: await sent.arrayBuffer(), image };
}

function toolsPanel(python, surface, read) {
  const chooser = html("input", {
    type: "file",
    accept: "image/*",
    hidden: true,
    async onchange() {
      if (chooser.files.length) surface.showPhoto(await openPhoto(chooser.files[0]));
      chooser.value = ""; // Or choosing the same file again would not count as a change.
    },
  });
  const prepare = html("input", {
    type: "checkbox",
    onchange: () => python.ask("prepare", { prepare: prepare.checked }).then(read),
  });
  python.watch("_prepare", (checked) => (prepare.checked = checked));
  const upload = button("Upload a photo", () => chooser.click());
  const buttons = [button("Clear", surface.clear), button("Undo", surface.undo)];
  // In a photo, only digits can be told from the paper's lines and specks.
  if (python.get("_symbols")) return html("div.panel.tools", {}, row(...buttons));
  return html(
    "div.panel.tools",
    {},
    row(...buttons, upload, chooser),
    html("label.field", {}, prepare, "Crop and centre, as MNIST did"),
  );
}

const isWord = (name) => name.length > 1;

/** The answers as text, with ? for each mark that cannot be read. */
function inRows(answers, rows) {
  const [between, betweenRows] = answers.some(isWord) ? [" ", " / "] : ["", " "];
  const remaining = [...answers];
  function next(isReadable) {
    const answer = remaining.shift();
    return isReadable ? answer : "?";
  }
  return rows.map((marks) => marks.map(next).join(between)).join(betweenRows);
}

function answerPanel(python, answer) {
  const bars = html("div.bars");
  const heading = html("span");
  python.watch("_reading", (reading) => {
    const known = python.get("_classes");
    const length = Math.max(known.length, reading?.classes ?? 0);
    const names = Array.from({ length }, (_, label) => known[label] ?? String(label));
    const unread = names.slice(0, 10).map((_, label) => [label, 0]);
    const answers = reading?.answers?.map((label) => names[label]) ?? ["?"];
    answer.textContent = answer.title = inRows(answers, reading?.rows ?? [[true]]);
    answer.style.setProperty("--ml-letters", answer.textContent.length);
    heading.textContent = answers.length > 1 ? `Least sure: no. ${reading.place + 1}` : "How sure";
    bars.replaceChildren(...probabilityBars(reading?.bars ?? unread, names));
  });
  const details = html("div.heading", {}, heading);
  return html("div.panel.reading", {}, html("div.heading", {}, "It reads"), answer, details, bars);
}

function insidePanel(python) {
  const seen = pictureOf(null, "What the classifier saw");
  const evidence = pictureOf(null, "The ink that counts for the answer, and against it");
  const hidden = html("div.layers");
  const layer = (strip, n) =>
    panel(`Hidden layer ${n + 1}: ${strip.units} units`, pictureOf(strip, "Activations"));
  python.watch("_reading", (reading) => {
    paint(seen, reading?.seen);
    paint(evidence, reading?.evidence);
    hidden.replaceChildren(...(reading?.hidden ?? []).map(layer));
  });
  const key = [html("span.for", {}, "For"), " and ", html("span.against", {}, "against")];
  const pair = html("div.pair", {}, panel("It saw", seen), panel(key, evidence));
  return html("div.panel.inside", {}, pair, hidden);
}

/** What stands in for the answer while there is no classifier. */
function previewPanel(python) {
  const seen = pictureOf(null, "The drawing, as it will be kept");
  python.watch("_reading", (reading) => paint(seen, reading?.seen));
  return panel("As it will be kept", seen);
}

export default widget("Drawing pad", (python) => {
  python.subtitle.textContent = "Use a mouse, a pen or a finger; or the arrow keys and Space";
  const answer = html("div.answer", { role: "status", "aria-label": "Answer" });
  const reads = python.get("_reads");
  const beside = reads ? answerPanel(python, answer) : previewPanel(python);
  const read = latestOnly(() => {
    const ask = (action, details, buffer) =>
      python.ask(action, details, { buffers: [buffer], near: reads ? answer : beside });
    const photo = surface.photo();
    if (photo) return ask("photo", { name: photo.name }, photo.bytes);
    const { pixels, ...details } = surface.ink();
    return ask("draw", details, pixels.buffer);
  });
  const surface = sketch(read);
  const doubts = html("div.message.warning", { role: "status" });
  python.watch("_notes", (notes) => (doubts.textContent = notes.join(" ")));
  if (python.get("_reading")) read(); // The page was reloaded, and that drawing has gone.
  return html(
    "div.pad",
    {},
    panel("Draw here", surface.element),
    beside,
    !python.get("_symbols") && html("div.doubts", {}, doubts), // They are all about digits.
    toolsPanel(python, surface, read),
    keepingPanel(python, surface, read),
    reads && insidePanel(python),
  );
});

// A surface to draw on with a mouse, a pen, a finger or the keyboard. It knows nothing of digits.

import { arrow, clamp, html, placeIn } from "../static/elements.js";

const PEN_WIDTH = 0.07; // As a share of the side. It shrinks to about the weight of MNIST's strokes.
const KEY_STEP = 0.04;
const SENT_SIDE = 112; // Four times what the classifier sees. More would only be slower.

function drawStrokes(context, strokes) {
  const side = context.canvas.width;
  context.fillStyle = "black";
  context.fillRect(0, 0, side, side);
  const pen = { lineWidth: PEN_WIDTH * side, lineCap: "round", lineJoin: "round" };
  Object.assign(context, pen, { strokeStyle: "white" });
  for (const stroke of strokes) {
    context.beginPath();
    // From just beside the first point, since a line of no length is not drawn, and a tap is a dot.
    context.moveTo(stroke[0][0] * side + 0.01, stroke[0][1] * side);
    for (const [x, y] of stroke) context.lineTo(x * side, y * side);
    context.stroke();
  }
}

function drawPhoto(context, photo) {
  const side = context.canvas.width;
  const scale = side / Math.max(photo.width, photo.height);
  const [width, height] = [photo.width * scale, photo.height * scale];
  context.fillStyle = "grey"; // Ink on a transparent ground shows up, be it black or white.
  context.fillRect(0, 0, side, side);
  context.drawImage(photo, (side - width) / 2, (side - height) / 2, width, height);
}

/** `onchange` is called whenever the surface looks different, or the pen lifts. */
export function sketch(onchange) {
  const canvas = html("canvas", { width: 560, height: 560 });
  const nib = html("div.nib");
  const description = "Drawing area. Arrow keys move the pen, and Space lowers or lifts it.";
  const options = { tabindex: 0, role: "application", "aria-label": description };
  const element = html("div.sketch", options, canvas, nib);
  const small = html("canvas", { width: SENT_SIDE, height: SENT_SIDE });
  const smallContext = small.getContext("2d", { willReadFrequently: true });

  const states = [{ strokes: [] }]; // Every state so far, for Undo: some strokes, or a photo.
  let stroke = null;
  let pointer = null;
  let nibPlace = [0.5, 0.5];

  function redraw() {
    const { strokes, photo } = states.at(-1);
    drawStrokes(canvas.getContext("2d"), strokes);
    if (photo?.image) drawPhoto(canvas.getContext("2d"), photo.image);
  }
  function changed() {
    redraw();
    onchange();
  }
  function begin(place) {
    stroke = [place];
    states.push({ strokes: [...states.at(-1).strokes, stroke] });
    changed();
  }
  function extend(places) {
    stroke.push(...places);
    changed();
  }
  function lift() {
    if (!stroke) return;
    stroke = pointer = null;
    changed();
  }
  function become(state) {
    stroke = pointer = null;
    if (state) states.push(state);
    else if (states.length > 1) states.pop();
    changed();
  }

  element.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || pointer !== null) return; // A resting hand is not a second pen.
    element.setPointerCapture((pointer = event.pointerId));
    begin(placeIn(canvas, event));
  });
  element.addEventListener("pointermove", (event) => {
    if (event.pointerId !== pointer) return;
    const moves = [...(event.getCoalescedEvents?.() ?? []), event];
    extend(moves.map((move) => placeIn(canvas, move)));
  });
  for (const type of ["pointerup", "pointercancel"]) {
    element.addEventListener(type, (event) => event.pointerId === pointer && lift());
  }
  element.addEventListener("blur", () => pointer === null && lift());
  element.addEventListener("keydown", (event) => {
    const direction = arrow(event);
    if (direction) {
      nibPlace = nibPlace.map((at, axis) => clamp(at + KEY_STEP * direction[axis], 0, 1));
      Object.assign(nib.style, { left: `${100 * nibPlace[0]}%`, top: `${100 * nibPlace[1]}%` });
      if (stroke) extend([nibPlace]);
    } else if (event.key === " ") {
      if (stroke) lift();
      else begin(nibPlace);
    } else return;
    event.preventDefault();
  });

  redraw();
  return {
    element,
    clear: () => become({ strokes: [] }),
    undo: () => become(null),
    showPhoto: (photo) => become({ strokes: [], photo }),
    photo: () => states.at(-1).photo,
    /** The strokes as one byte for each pixel of a small square. */
    ink() {
      drawStrokes(smallContext, states.at(-1).strokes);
      const { data } = smallContext.getImageData(0, 0, SENT_SIDE, SENT_SIDE);
      const pixels = new Uint8Array(SENT_SIDE ** 2).map((_, place) => data[4 * place]);
      return { pixels, side: SENT_SIDE, finished: !stroke };
    },
  };
}

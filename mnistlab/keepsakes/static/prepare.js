// From the pad's ink to an image like MNIST's, by the steps of mnistlab/handwriting/prepare.py.
// The pad's paper is clean and all its ink is one symbol, so nothing has to be found first.
// An image here is a list of rows.

const [FRAME, BOX, CENTRE, ZOOM] = [28, 20, 14, 8];
const [THINNEST, TYPICAL, THICKEST] = [1.7, 2.4, 4.2];

const listOf = (length, make) => new Array(length).fill(0).map((_, place) => make(place));
const eachPixel = (image, change) => image.map((row) => row.map(change));
const turned = (image) => image[0].map((_, column) => image.map((row) => row[column]));
const brightest = (image) => Math.max(...image.map((row) => Math.max(...row)));
const longerSide = (image) => Math.max(image.length, image[0].length);
const sumOf = (values) => values.reduce((sum, value) => sum + value, 0);

/** As Python rounds: a half goes to the even side. */
const rounded = (value) => (value % 1 === 0.5 ? 2 * Math.round(value / 2) : Math.round(value));

function cut(image, top, left, height, width) {
  return listOf(height, (row) => listOf(width, (column) => image[top + row]?.[left + column] ?? 0));
}

const padded = (image, by) => cut(image, -by, -by, image.length + 2 * by, image[0].length + 2 * by);

function cropped(image, faintest) {
  const [[top, height], [left, width]] = [image, turned(image)].map((lines) => {
    const inked = lines.map((line) => line.some((value) => value > faintest));
    return [inked.indexOf(true), inked.lastIndexOf(true) + 1 - inked.indexOf(true)];
  });
  return cut(image, top, left, height, width);
}

/** Give each pixel the largest value within `radius`, or with Math.min the smallest. */
function spread(image, radius, choose = Math.max) {
  const along = (line) =>
    line.map((_, at) => choose(...line.slice(Math.max(0, at - radius), at + radius + 1)));
  return turned(turned(image.map(along)).map(along));
}

/** A stroke's area is its length times its width, and its outline is twice its length. */
function strokeWidth(ink) {
  const half = brightest(ink) / 2;
  const solid = eachPixel(padded(ink, 1), (value) => Number(value > half));
  let outline = 0;
  for (let row = 1; row < solid.length; row++) {
    for (let column = 1; column < solid[0].length; column++) {
      const here = solid[row][column];
      outline += Math.hypot(here - solid[row - 1][column], here - solid[row][column - 1]);
    }
  }
  return (2 * sumOf(solid.map(sumOf))) / outline;
}

// Pillow's two filters: the weight of a pixel that lies `x` away, and how far each reaches.
const BOX_FILTER = { reach: 0.5, weight: (x) => Number(x > -0.5 && x <= 0.5) };
const BICUBIC_FILTER = {
  reach: 2,
  weight(x) {
    x = Math.abs(x);
    return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : x < 2 ? -0.5 * (((x - 5) * x + 8) * x - 4) : 0;
  },
};

function withRowsResized(image, length, { reach, weight }) {
  const step = image[0].length / length;
  const blur = Math.max(step, 1);
  const taps = listOf(length, (place) => {
    const centre = (place + 0.5) * step;
    const start = Math.max(0, Math.trunc(centre - reach * blur + 0.5));
    const stop = Math.min(image[0].length, Math.trunc(centre + reach * blur + 0.5));
    const weights = listOf(stop - start, (n) => weight((start + n - centre + 0.5) * (1 / blur)));
    return { start, weights, total: sumOf(weights) };
  });
  return image.map((row) =>
    taps.map(({ start, weights, total }) => {
      let sum = 0;
      for (let n = 0; n < weights.length; n++) sum += weights[n] * row[start + n];
      return sum / total;
    }),
  );
}

/** Resize so that the longer side is `side`, keeping the proportions. */
function fitted(ink, side) {
  const filter = side < longerSide(ink) ? BOX_FILTER : BICUBIC_FILTER;
  const scaled = (length) => Math.max(1, rounded((length * side) / longerSide(ink)));
  const narrowed = withRowsResized(ink, scaled(ink[0].length), filter);
  const resized = turned(withRowsResized(turned(narrowed), scaled(ink.length), filter));
  return eachPixel(resized, (value) => Math.min(1, Math.max(0, value)));
}

/** Thicken a thin stroke or thin a thick one. A network knows only the pens it has seen. */
function withUsualWeight(drawn) {
  let ink = fitted(drawn, BOX * ZOOM);
  const width = strokeWidth(ink) / ZOOM;
  if (width < THINNEST) {
    const radius = rounded(((TYPICAL - width) * ZOOM) / 2);
    ink = spread(padded(ink, radius), radius);
  } else if (width > THICKEST) {
    const thinned = spread(padded(ink, 1), rounded(((width - THICKEST) * ZOOM) / 2) + 1, Math.min);
    if (brightest(thinned) > 0.5) ink = thinned;
  }
  return cropped(ink, 0.3 * brightest(ink));
}

/** Cut the frame that has the centre of mass nearest its centre. */
function centred(image) {
  for (let round = 0; round < 3; round++) {
    const [top, left] = [image, turned(image)].map((lines) => {
      const masses = lines.map(sumOf);
      return rounded(sumOf(masses.map((mass, place) => mass * place)) / sumOf(masses)) - CENTRE;
    });
    image = cut(image, top, left, FRAME, FRAME);
  }
  return image;
}

/** 784 bytes from a square of bytes, or null if that is blank. A dot is not yet a digit. */
export function prepare({ pixels, side }, isDigit) {
  if (!pixels.some((byte) => byte > 127)) return null;
  const whole = listOf(side, (row) => listOf(side, (column) => pixels[row * side + column] / 255));
  const ink = cropped(whole, isDigit ? 0.15 : 0); // As marks.py and prepare.py crop.
  if (isDigit && longerSide(ink) < Math.max(5, 2.6 * strokeWidth(ink))) return null;
  const small = fitted(withUsualWeight(ink), BOX);
  const most = brightest(small);
  return centred(eachPixel(small, (value) => rounded((255 * value) / most))).flat();
}

// The forward pass, as mnistlab/nn has it.

const ACTIVATIONS = {
  relu: (x) => Math.max(x, 0),
  tanh: Math.tanh,
  sigmoid: (x) => 1 / (1 + Math.exp(-x)),
};

export const bytesOf = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
const floatsOf = (text) => new Float32Array(bytesOf(text).buffer);

function linear(x, { weights, bias }) {
  const y = Float64Array.from(bias);
  x.forEach((value, row) => {
    for (let n = 0; n < y.length; n++) y[n] += value * weights[row * y.length + n];
  });
  return y;
}

function softmax(logits) {
  const highest = Math.max(...logits);
  const powers = Array.from(logits, (logit) => Math.exp(logit - highest));
  const total = powers.reduce((sum, power) => sum + power);
  return powers.map((power) => power / total);
}

export function unpackNetwork(stored) {
  const mean = floatsOf(stored.mean);
  const layers = stored.layers.map((it) => ({
    weights: floatsOf(it.weights),
    bias: floatsOf(it.bias),
  }));
  return {
    layers,
    /** For 784 bytes: what each hidden layer passes on, and each class's probability. */
    read(pixels) {
      let x = Float64Array.from(pixels, (byte, place) => byte / 255 - mean[place]);
      const hidden = [];
      for (const layer of layers.slice(0, -1)) {
        x = linear(x, layer).map(ACTIVATIONS[stored.activation]);
        hidden.push(x);
      }
      return { hidden, probabilities: softmax(linear(x, layers.at(-1))) };
    },
  };
}

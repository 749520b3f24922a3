// The front page's pad. front.py puts the network, `stored`, above this.

import { unpackNetwork } from "../../mnistlab/keepsakes/static/network.js";
import { prepare } from "../../mnistlab/keepsakes/static/prepare.js";
import { sketch } from "../../mnistlab/widgets/drawing_pad/sketch.js";

const byId = (id) => document.getElementById(id);
const network = unpackNetwork(stored);

const pad = sketch(() => {
  const pixels = prepare(pad.ink(), true);
  const probabilities = pixels ? network.read(pixels).probabilities : [];
  const best = Math.max(...probabilities);
  byId("invitation").hidden = Boolean(pixels);
  byId("answer").textContent = pixels ? probabilities.indexOf(best) : "";
  byId("sureness").textContent = pixels ? `${Math.min(99, Math.round(100 * best))}% sure` : "";
});
byId("pad").prepend(pad.element);
byId("clear").onclick = pad.clear;

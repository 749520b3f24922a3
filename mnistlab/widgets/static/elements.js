// Making elements. Text always goes in as text, so no name or message can turn into markup.

function fillElement(element, options, children) {
  for (const [name, value] of Object.entries(options)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.append(...children.flat().filter((child) => child != null && child !== false));
  return element;
}

/** html("p.note", {title: "Hello"}, "text", child) makes a <p class="ml-note">. */
export function html(description, options = {}, ...children) {
  const [tag, ...classes] = description.split(".");
  const element = fillElement(document.createElement(tag), options, children);
  element.classList.add(...classes.map((name) => `ml-${name}`));
  return element;
}

/** As `html`, for the parts of a drawing. */
export function svg(description, options = {}, ...children) {
  const [tag, ...classes] = description.split(".");
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  element.classList.add(...classes.map((name) => `ml-${name}`));
  return fillElement(element, options, children);
}

export const button = (text, onclick, kind = "plain") =>
  html(`button.button.${kind}`, { type: "button", onclick }, text);

export const labelled = (text, control) =>
  html("label.field", {}, html("span", {}, text), control);

export const row = (...children) => html("div.row", {}, ...children);

export const panel = (title, ...children) =>
  html("div.panel", {}, html("div.heading", {}, title), ...children);

export const option = (value, text = value) => html("option", { value }, text);

export const whole = (number) => number.toLocaleString("en-GB");

export const percent = (share, digits = 1) => `${(100 * share).toFixed(digits)}%`;

export const clamp = (number, low, high) => Math.min(Math.max(number, low), high);

/** The nth of the ten colours that tell classes, runs and fields apart. */
export const colour = (n) => `var(--ml-colour-${n % 10})`;

/** Which way an arrow key points, as [across, down]; undefined for any other key. */
export const arrow = (event) =>
  ({ ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] })[event.key];

/** Where the pointer is in `element`, from [0, 0] at its top left to [1, 1]. */
export function placeIn(element, event) {
  const { left, top, width, height } = element.getBoundingClientRect();
  return [(event.clientX - left) / width, (event.clientY - top) / height];
}

/** Make the buttons in `grid` one stop for Tab, and let the arrow keys move among them. */
export function walkWithArrows(grid, columns) {
  const cells = () => [...grid.querySelectorAll("button")];
  grid.addEventListener("focusin", ({ target }) => {
    for (const cell of cells()) cell.tabIndex = cell === target ? 0 : -1;
  });
  grid.addEventListener("keydown", (event) => {
    const [across, down] = arrow(event) ?? [];
    if (across === undefined) return;
    event.preventDefault();
    cells()[cells().indexOf(event.target) + across + down * columns]?.focus();
  });
}

// Making elements. Strings become text nodes, never markup, so a row cannot run as code.

export const byId = (id) => document.getElementById(id);

const filled = (node, attributes, children) => {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  node.append(...children.filter((child) => child !== false));
  return node;
};

export const element = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

export const shape = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const shown = new WeakMap();

/** Redraw only if `data` has changed, so that polling leaves focus and screen readers alone. */
export function redraw(node, data, children) {
  const text = JSON.stringify(data);
  if (shown.get(node) === text) return false;
  shown.set(node, text);
  node.replaceChildren(...children());
  return true;
}

export const count = (number) => number.toLocaleString("en");
export const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;
export const sentence = (text) => text[0].toUpperCase() + text.slice(1).replace(/\.?$/, ".");

/** The row is where focus rests: there the digits choose classes, and the arrows scroll. */
export const focusRow = () => byId("row").focus({ preventScroll: true, focusVisible: false });

export function say(text) {
  byId("said").textContent = text;
}

export function warn(text) {
  if (byId("trouble").textContent !== text) byId("trouble").textContent = text;
}

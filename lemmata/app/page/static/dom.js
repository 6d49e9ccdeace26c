// Small helpers for building the page. Strings only ever become text nodes, never markup.

/** Return the element with this id. */
export const $ = (id) => document.getElementById(id);

/** Make an element from "name.class.class", its properties, and its children. */
export function element(selector, properties, ...children) {
  const [name, ...classes] = selector.split(".");
  const made = Object.assign(document.createElement(name), properties);
  if (classes.length) made.className = classes.join(" ");
  made.append(...children);
  return made;
}

/** Replace an element's children by a list, which may be too long to pass as arguments. */
export function fill(parent, children) {
  parent.replaceChildren();
  for (const child of children) parent.append(child);
}

/** Give an element the colour of a part of speech, and return it. */
export function coloured(target, upos) {
  target.dataset.upos = upos ?? "";
  return target;
}

/** Write a number with its noun, as in "1 word" and "5,000 words". */
export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** Write a probability as a percentage, rounded down so that a doubt never looks certain. */
export const percent = (probability) =>
  probability < 0.01 ? "<1%" : `${Math.floor(100 * probability + 1e-9)}%`;

/** Put a message on the status line. */
export function say(message, isError = false) {
  Object.assign($("status"), { textContent: message, className: isError ? "error" : "" });
}

// Keeps values for as long as the browser's tab lives, so that a reload loses nothing.

/** Return what was saved under a name, or undefined. */
export function recall(name) {
  try {
    return JSON.parse(sessionStorage.getItem(`lemmata.${name}`)) ?? undefined;
  } catch {
    return undefined; // the browser forbids storage
  }
}

/** Save a value under a name. If it does not fit, the old value is gone too. */
export function remember(name, value) {
  try {
    sessionStorage.removeItem(`lemmata.${name}`);
    sessionStorage.setItem(`lemmata.${name}`, JSON.stringify(value));
  } catch {
    // Storage is full or forbidden, and the page works without it.
  }
}

// Building elements. A string is always text: nothing on the page is parsed as HTML.

/** `spec` is a name and its classes, as in "p.muted". A child that is null or false is left out. */
export function el(spec, ...children) {
  const [name, ...classes] = spec.split(".");
  const element = document.createElement(name);
  if (classes.length) element.className = classes.join(" ");
  for (const child of children.flat()) if (child != null && child !== false) element.append(child);
  return element;
}

export function button(spec, onclick, ...children) {
  return Object.assign(el(`button${spec}`, ...children), { type: "button", onclick });
}

/** A key's cap, which is no part of the name of the button that shows it. */
export function keycap(key) {
  return Object.assign(el("kbd", key), { ariaHidden: "true" });
}

export function counted(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

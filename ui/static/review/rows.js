// Lines of code. The server sends each as [kind, old number, new number, [[style, text], ...]].

import { el } from "./dom.js";

const KINDS = { "+": "added", "-": "removed", " ": "context" };

export function numberOn([, oldNumber, newNumber], side) {
  return side === "old" ? oldNumber : newNumber;
}

export function unifiedRow([kind, oldNumber, newNumber, spans], claimed) {
  const code = el("span.text", spans.map(([style, text]) => (style ? el(`span.is-${style}`, text) : text)));
  const row = el(`div.row.${KINDS[kind]}${claimed ? ".claimed" : ""}`, code);
  // The style sheet draws the numbers and the marker, so that copied code comes without them.
  row.dataset.old = oldNumber ?? "";
  row.dataset.new = newNumber ?? "";
  return row;
}

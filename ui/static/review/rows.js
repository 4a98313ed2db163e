// Lines of code. The server sends each as [kind, old number, new number, [[styles, text], ...]].

import { el } from "./dom.js";

const KINDS = { "+": "added", "-": "removed", " ": "context" };

export function codeRow([kind, , , spans]) {
  const pieces = spans.map(([styles, text]) => (styles ? el(`span.is-${styles.replace(" ", ".is-")}`, text) : text));
  return el(`div.row.${KINDS[kind]}`, el("span.text", pieces));
}

export function unifiedLines(rows) {
  return rows.map((row) => numbered(row, row[1], row[2]));
}

/** Each removed line is opposite the added line that took its place. */
export function splitLines(rows) {
  const pairs = [];
  let unmatched = 0;
  for (const row of rows) {
    if (row[0] === "+" && unmatched) pairs.at(-unmatched--)[1] = row;
    else pairs.push([row[0] === "+" ? null : row, row[0] === "-" ? null : row]);
    if (row[0] !== "+") unmatched = row[0] === "-" ? unmatched + 1 : 0;
  }
  const blank = () => el("div.blank");
  return pairs.map(([old, now]) => el("div.pair", old ? numbered(old, old[1], null) : blank(), now ? numbered(now, null, now[2]) : blank()));
}

function numbered(row, oldNumber, newNumber) {
  const element = codeRow(row);
  // The style sheet draws the numbers and the marker, so that copied code comes without them.
  if (oldNumber) element.dataset.old = oldNumber;
  if (newNumber) element.dataset.new = newNumber;
  return element;
}

// The files by folder, each with its changed lines and its claims.

import { button, counted, el, follow, make } from "./dom.js";
import { lineCounts } from "./file.js";

export function fileTree(diffs, session) {
  const entries = diffs.map((diff, index) => ({ parts: diff.file.path.split("/"), leaf: (name) => leaf(name, diff, index, session) }));
  return el("div.tree", branch(entries));
}

function branch(entries) {
  const groups = Map.groupBy(entries, (entry) => (entry.parts.length > 1 ? entry.parts[0] : entry));
  return [...groups].map(([key, inside]) => (typeof key === "string" ? folder(key, inside) : key.leaf(key.parts[0])));
}

/** A folder that holds only another is shown with it, as one. */
function folder(name, entries) {
  const inside = entries.map((entry) => ({ ...entry, parts: entry.parts.slice(1) }));
  const [only] = inside[0].parts;
  if (inside.every(({ parts }) => parts.length > 1 && parts[0] === only)) return folder(`${name}/${only}`, inside);
  return make("details", { open: true }, el("summary", name), el("div.branch", branch(inside)));
}

function leaf(name, { file, element }, index, session) {
  const count = el("span.count");
  const link = button(".link", () => element.scrollIntoView(), el(file.skipped ? "span.muted" : "span", name), count, lineCounts(file));
  link.title = file.path;
  let drawn;
  follow(session, "change", () => {
    const own = session.claims.filter((claim) => claim.wording.location.file === index);
    const left = own.filter((claim) => !claim.verdict.decision).length;
    const here = own.includes(session.current);
    if (drawn === (drawn = `${own.length} ${left} ${here}`)) return;
    Object.assign(count, { hidden: !own.length, textContent: left || `✓ ${own.length}`, title: `${counted(own.length, "claim")}, ${left} to judge` });
    count.classList.toggle("done", !left);
    link.ariaCurrent = String(here);
  });
  return link;
}

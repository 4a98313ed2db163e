// The bar that stands for the unchanged lines above a hunk, and brings them in.

import { button, counted, el } from "./dom.js";

const STEP = 20;

/** `context()` resolves to the file's unchanged rows by new number. `done` is called once the hunks have grown. */
export function gapBar(file, index, context, done) {
  const [above, hunk] = [file.hunks[index - 1], file.hunks[index]];
  const note = el("span.note");
  const expander = (label, down, up) => button(".quiet", () => expand(down, up).catch(() => (note.textContent = "The lines could not be loaded.")), label);

  async function expand(down, up) {
    const rows = await context();
    const take = (first, length) => Array.from({ length }, (_, offset) => rows.get(first + offset));
    const [fromTop, fromBottom] = [Math.min(down, hunk.hidden), Math.min(up, hunk.hidden)];
    if (fromTop) above.rows = above.rows.concat(take(hunk.start - hunk.hidden, fromTop));
    hunk.start -= fromBottom;
    hunk.rows = take(hunk.start, fromBottom).concat(hunk.rows);
    hunk.hidden -= fromTop + fromBottom;
    done();
  }

  const lines = counted(hunk.hidden, "unchanged line");
  const steps = hunk.hidden > STEP && [above && expander(`↓ ${STEP} more`, STEP, 0), hunk.rows.length > 0 && expander(`↑ ${STEP} more`, 0, STEP)];
  const controls = file.expandable ? [...(steps || []), expander(`Show ${lines}`, 0, Infinity)] : el("span", `${lines}, not in this diff`);
  const bar = el("div.gap", controls, note, el("span.heading", hunk.heading));
  if (!file.expandable) bar.title = "A bare diff holds no more of the file. Review the commit in its repository to see the rest.";
  return bar;
}

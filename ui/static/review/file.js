// One file of the diff: its lines, and room under any of them for a card.

import { el } from "./dom.js";
import { gapBar } from "./gap.js";
import { splitLines, unifiedLines } from "./rows.js";

const LINES_PER_BLOCK = 30;

/** Emits "drawn" when its lines are new, and whatever sat among them has to be placed again. */
export class FileDiff extends EventTarget {
  #code = el("div.code");
  #split;
  #fetchContext;
  #context;
  /** By side and then by number: the row, the line of the page that holds it, and that line's index. */
  #cells;

  constructor(file, split, fetchContext) {
    super();
    this.file = file;
    this.#split = split;
    this.#fetchContext = fetchContext;
    this.element = el("details.file", header(file), this.#code);
    // A skipped file may be a huge lock file that nobody will open.
    this.element.open = !file.skipped;
    this.element.ontoggle = () => this.element.open && this.#ensureDrawn();
    if (!file.skipped) this.#draw();
  }

  setSplit(split) {
    this.#split = split;
    if (this.#cells) this.#draw();
  }

  /** The rows of those lines that are on the page. */
  rows(location) {
    return this.#cellsOf(location).map(({ row }) => row);
  }

  /** How far down the file a card for those lines goes. */
  position(location) {
    return this.#cellsOf(location).at(-1)?.index ?? Number.MAX_SAFE_INTEGER;
  }

  /** Puts `element` under the lines and under the cards that are there, or last if the lines are not on the page. */
  place(element, location) {
    element.remove();
    const line = this.#cellsOf(location).at(-1)?.line;
    element.classList.toggle("adrift", !line);
    if (!line) return this.#code.append(element);
    let last = endBlockAt(line);
    while (last.nextSibling?.matches(".card")) last = last.nextSibling;
    last.after(element);
  }

  #cellsOf({ side, start_line: start, end_line: end }) {
    this.#ensureDrawn();
    const cells = this.#cells[side];
    return cells.slice(Math.max(0, start), end + 1).filter(Boolean);
  }

  #ensureDrawn() {
    if (!this.#cells) this.#draw();
  }

  #draw() {
    // A file that is all new or all gone has nothing to put opposite.
    const split = this.#split && !["added", "deleted"].includes(this.file.status);
    const lines = this.file.hunks.map(({ rows }) => (split ? splitLines : unifiedLines)(rows));
    this.#cells = cellsOf(lines.flat());
    const parts = this.file.hunks.flatMap((hunk, index) => [hunk.hidden > 0 && this.#gap(index), ...blocks(lines[index])]);
    this.#code.replaceChildren(...parts.filter(Boolean));
    if (!parts.length) this.#code.append(el("p.nothing.muted", "No lines to show."));
  }

  #gap(index) {
    const context = async () => (this.#context ??= new Map((await this.#fetchContext()).map((row) => [row[2], row])));
    const { start, hidden } = this.file.hunks[index];
    return gapBar(this.file, index, context, () => this.#redrawBelow(start - hidden - 1));
  }

  /** The line of that new number stays where it is on the screen, and Tab goes on from it. */
  #redrawBelow(number) {
    const anchor = () => this.#cells.new[number]?.line ?? this.#code;
    const { top } = anchor().getBoundingClientRect();
    this.#draw();
    this.dispatchEvent(new Event("drawn"));
    const line = Object.assign(anchor(), { tabIndex: -1 });
    line.style.scrollMarginTop = `${top}px`;
    line.scrollIntoView();
    line.focus({ preventScroll: true });
  }
}

export function lineCounts({ added, removed }) {
  return el("span.counts", added > 0 && el("span.plus", `+${added}`), removed > 0 && el("span.minus", `−${removed}`));
}

function header(file) {
  const moved = file.old_path && file.old_path !== file.path;
  return el(
    "summary",
    el("span.path", moved ? `${file.old_path} → ${file.path}` : file.path),
    file.status !== "modified" && el("span.tag", file.status),
    file.skipped && el("span.tag.warning", `Skipped: ${file.skipped}`),
    lineCounts(file),
  );
}

function cellsOf(lines) {
  const cells = { old: [], new: [] };
  lines.forEach((line, index) => {
    for (const row of line.className === "pair" ? line.children : [line]) {
      for (const side of ["old", "new"]) if (row.dataset[side]) cells[side][row.dataset[side]] = { row, line, index };
    }
  });
  return cells;
}

function* blocks(lines) {
  for (let start = 0; start < lines.length; start += LINES_PER_BLOCK) yield sized(el("div.block", lines.slice(start, start + LINES_PER_BLOCK)));
}

function endBlockAt(line) {
  const block = line.parentElement;
  const rest = [...block.children].slice([...block.children].indexOf(line) + 1);
  if (rest.length) block.after(sized(el("div.block", rest)));
  return sized(block);
}

/** The browser lays out a block only when it is near the screen, and until then goes by this. */
function sized(block) {
  block.style.setProperty("--rows", block.childElementCount);
  return block;
}

// One file of the diff, with each claim's card under its lines.

import { el } from "./dom.js";
import { numberOn, unifiedRow } from "./rows.js";

const ROWS_PER_BLOCK = 100;

export function fileSection(file, claims, cards) {
  const section = el("details.file", header(file));
  const fill = () => section.append(el("div.code", contents(file, claims, cards)));
  section.open = !file.skipped || claims.length > 0;
  // A skipped file may be a huge lock file that nobody will open.
  if (section.open) fill();
  else section.addEventListener("toggle", fill, { once: true });
  return section;
}

/** The claims as their cards come down the page. */
export function readingOrder(files, claims) {
  const rows = files.map((file) => file.hunks.flatMap((hunk) => hunk.rows));
  const position = (claim) => {
    const own = rows[claim.location.file];
    const index = own.findLastIndex((row) => covers(claim, row));
    return index < 0 ? own.length : index;
  };
  const positions = new Map(claims.map((claim) => [claim, position(claim)]));
  return claims.toSorted((a, b) => a.location.file - b.location.file || positions.get(a) - positions.get(b));
}

export function lineCounts({ added, removed }) {
  return el("span.counts", added > 0 && el("span.plus", `+${added}`), removed > 0 && el("span.minus", `−${removed}`));
}

function covers({ location }, row) {
  const number = numberOn(row, location.side);
  return number !== null && location.start_line <= number && number <= location.end_line;
}

function header(file) {
  const moved = file.old_path && file.old_path !== file.path;
  return el(
    "summary",
    el("span.path", moved ? `${file.old_path} → ${file.path}` : file.path),
    file.status !== "modified" && el("span.tag", file.status),
    file.skipped && el("span.tag.skipped", `Skipped: ${file.skipped}`),
    lineCounts(file),
  );
}

function contents(file, claims, cards) {
  const rows = file.hunks.flatMap((hunk) => hunk.rows);
  const under = Map.groupBy(claims, (claim) => rows.findLast((row) => covers(claim, row)));
  const parts = file.hunks.flatMap((hunk) => [el("div.hunk", hunk.header), ...hunkParts(hunk, claims, under, cards)]);
  if (!parts.length) parts.push(el("p.nothing.muted", "No lines to show."));
  const rowless = under.get(undefined) ?? [];
  return [...parts, ...rowless.flatMap((claim) => [el("pre.quote", claim.quote), cards.get(claim)])];
}

function* hunkParts(hunk, claims, under, cards) {
  let pending = [];
  for (const row of hunk.rows) {
    pending.push(unifiedRow(row, claims.some((claim) => covers(claim, row))));
    if (under.has(row) || pending.length === ROWS_PER_BLOCK || row === hunk.rows.at(-1)) {
      yield block(pending);
      yield* (under.get(row) ?? []).map((claim) => cards.get(claim));
      pending = [];
    }
  }
}

/** The browser lays out a block only when it is near the screen. */
function block(rows) {
  const element = el("div.block", rows);
  element.style.setProperty("--rows", rows.length);
  return element;
}

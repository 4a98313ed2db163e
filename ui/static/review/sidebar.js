// What was reviewed and what was not, beside the diff so that it never scrolls away.

import { DECISIONS } from "./choices.js";
import { button, counted, el } from "./dom.js";
import { lineCounts } from "./file.js";

export function sidebar(review, files, unlocated) {
  const complete = review.status === "complete";
  return el(
    "aside",
    el(complete ? "section" : "section.alert", el("h2.headline", review.headline), review.failures.map((text) => el("p", text))),
    el("section.muted", review.facts.map((text) => el("p", text))),
    section("Unlocated claims", unlocated.map(({ claim, element }) => link(element, el("span", claim.title)))),
    section("Skipped", files.filter(({ file }) => file.skipped).map(fileLink)),
    section("Files", files.filter(({ file }) => !file.skipped).map(fileLink)),
    section("Notes", review.notes.map((text) => el("p.muted", text))),
    section("Keys", review.claims.length ? [legend()] : []),
    section("Description", review.description ? [el("p.description.muted", unwrapped(review.description))] : []),
  );
}

function section(heading, children) {
  return children.length > 0 && el("section", el("h2", heading), el("div.entries", children));
}

function link(target, ...children) {
  return button(".link", () => target.scrollIntoView(), ...children);
}

function fileLink({ file, claims, element }) {
  const cut = file.path.lastIndexOf("/") + 1;
  const name = el("span", file.path.slice(cut), el("small.muted", file.skipped ?? file.path.slice(0, cut)));
  const count = claims.length > 0 && Object.assign(el("span.count", claims.length), { title: counted(claims.length, "claim") });
  return Object.assign(link(element, name, count, lineCounts(file)), { title: file.path });
}

/** A commit message is wrapped for a terminal, which is wider than the sidebar. */
function unwrapped(text) {
  return text.replace(/(?<=\S)\n(?=\p{L})/gu, " ");
}

function legend() {
  const keys = [["j", "Next"], ["k", "Previous"], ["u", "Undo"], ...DECISIONS.map(({ key, label }) => [key, label])];
  return el("div.legend.muted", keys.map(([key, label]) => el("span", el("kbd", key), " ", label)));
}

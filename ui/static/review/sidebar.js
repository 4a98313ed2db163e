// What was reviewed and what was not, beside the diff so that it never scrolls away.

import { button, el, keycap, make } from "./dom.js";
import { slider } from "./slider.js";
import { fileTree } from "./tree.js";

export function sidebar(review, session, board, unlocated, { add, loggedIn }) {
  const complete = review.status === "complete";
  const skipped = board.files.filter(({ file }) => file.skipped);
  const hint = "Or click or drag over line numbers";
  return el(
    "aside",
    el(complete ? "section" : "section.alert", el("h2.headline", review.headline), review.failures.map((text) => el("p", text))),
    el("section.muted", review.facts.map((text) => el("p", text))),
    nameField(review, loggedIn),
    review.adjudicating ? adjudicating(session) : slider(session),
    section("Unlocated claims", unlocated.map(({ claim, element }) => link(element, claim.title))),
    section("Skipped", skipped.map(({ file, element }) => link(element, file.path, " ", el("small.muted", file.skipped)))),
    section("Files", [fileTree(board.files, session)]),
    add && el("section.add", button("", () => add(), "Add a missed bug", keycap("b")), el("small.muted", hint)),
    section("Notes", review.notes.map((text) => el("p.muted", text))),
    section("Description", review.description ? [el("p.description.muted", unwrapped(review.description))] : []),
  );
}

function adjudicating({ claims }) {
  const text = claims.length ? "Only disputed claims are shown. Your verdict settles each." : "Nothing is left to settle here.";
  return el("section.notice", el("strong", "Adjudicating. "), text);
}

function section(heading, children) {
  return children.length > 0 && el("section", el("h2", heading), el("div.entries", children));
}

function link(target, ...children) {
  return button(".link", () => target.scrollIntoView(), el("span", children));
}

/** A commit message is wrapped for a terminal, which is wider than the sidebar. */
function unwrapped(text) {
  return text.replace(/(?<=\S)\n(?=\p{L})/gu, " ");
}

function nameField({ name, adjudicating }, loggedIn) {
  const role = el("span.muted", adjudicating ? "Adjudicating as" : "Labelling as");
  if (loggedIn) return el("p.name", role, el("strong", name));
  const input = make("input", { value: name, maxLength: 200, spellcheck: false });
  input.onchange = () => {
    const address = new URL(location);
    address.searchParams.set("as", input.value);
    location.assign(address);
  };
  return el("label.name", role, input);
}

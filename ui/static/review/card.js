// A claim's card.

import { DECISIONS, REASONS } from "./choices.js";
import { button, el, keycap } from "./dom.js";

export function claimCard(claim, session) {
  const state = el("span.state");
  const decisions = DECISIONS.map((choice) => choiceButton(choice, () => session.judge(claim, choice.value)));
  const reasons = REASONS.map((choice) => choiceButton(choice, () => session.judge(claim, "reject", choice.value)));
  const why = el("div.reasons", el("span.muted", "Why?"), reasons);
  const card = el("article.card", header(claim, state), body(claim), el("footer", decisions, why));
  card.dataset.claim = claim.id;
  // The mouse never scrolls the page, or a double click would land on the next claim.
  card.onclick = () => session.focus(claim);

  const update = () => {
    const { decision, reason } = session.verdict(claim);
    const done = DECISIONS.find(({ value }) => value === decision)?.done;
    state.textContent = [done, reason].filter(Boolean).join(": ");
    card.dataset.decision = decision ?? "";
    card.ariaCurrent = String(session.current === claim);
    why.hidden = decision !== "reject";
    for (const choice of [...decisions, ...reasons]) choice.ariaPressed = String([decision, reason].includes(choice.value));
  };
  session.addEventListener(claim.id, ({ detail }) => {
    update();
    if (detail.reveal) reveal(card);
  });
  update();
  return card;
}

export function unlocatedCard(claim) {
  const warning = el("div.body", el("p.muted", `Unlocated: this code is not in the change. The critic placed it in ${claim.path}.`));
  warning.append(el("pre", claim.quote));
  return el("article.card.unlocated", header(claim), warning, body(claim));
}

function reveal(card) {
  card.closest("details").open = true;
  card.scrollIntoView({ block: "nearest" });
}

function choiceButton({ value, key, label, meaning = "" }, onclick) {
  return Object.assign(button(`.choice.${value}`, onclick, label, keycap(key)), { value, title: meaning, ariaKeyShortcuts: key });
}

function header(claim, state) {
  const facts = [claim.location && lines(claim.location), claim.category, ...claim.critics, `score ${claim.score.toFixed(2)}`];
  return el(
    "header",
    el(`span.severity.${claim.severity}`, claim.severity),
    el("h3", withCode(claim.title)),
    state,
    el("span.facts.muted", facts.filter(Boolean).join(" · ")),
  );
}

function lines({ side, start_line: start, end_line: end }) {
  return `${side === "old" ? "old " : ""}${start === end ? `line ${start}` : `lines ${start}–${end}`}`;
}

function body({ title, explanation, fix, evidence }) {
  return el(
    "div.body",
    explanation !== title && el("p", withCode(explanation)),
    fix === "" && el("h4", "Suggested fix: remove these lines"),
    fix ? el("div", el("h4", "Suggested fix"), el("pre.fix", fix)) : null,
    evidence.length > 0 && el("ul.evidence", evidence.map(({ source, detail }) => el("li", el("strong", source), " ", withCode(detail)))),
  );
}

/** Critics put names in backticks. This is the only notation that is read, and what it holds is still text. */
function withCode(text) {
  return text.split(/(?<!`)`([^`\n]+)`(?!`)/).map((part, index) => (index % 2 ? el("code", part) : part));
}

// The keyboard. Every key acts on the claim under the cursor.

import { DECISIONS, REASONS } from "./choices.js";

const STREAMLITS_OWN = ["c", "r"];
const REPEATABLE = ["j", "k"];

export function listenForKeys(session, signal) {
  const actions = new Map([
    ["j", () => session.move(1)],
    ["k", () => session.move(-1)],
    ["u", () => session.undo()],
    ...DECISIONS.map(({ key, value }) => [key, () => decide(session, value)]),
    ...REASONS.map(({ key, value }) => [key, () => giveReason(session, value)]),
  ]);
  const onKey = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || isTyping(event)) return;
    const key = event.key.toLowerCase();
    if (actions.has(key) || STREAMLITS_OWN.includes(key)) event.stopPropagation();
    // A key that is held down must not judge claims that nobody has read.
    if (!actions.has(key) || !session.current || (event.repeat && !REPEATABLE.includes(key))) return;
    event.preventDefault();
    actions.get(key)();
  };
  addEventListener("keydown", onKey, { capture: true, signal });
}

function decide(session, decision) {
  const asksWhy = decision === "reject" && session.verdict(session.current).decision !== "reject";
  session.judge(session.current, decision);
  session.move(asksWhy ? 0 : 1);
}

function giveReason(session, reason) {
  if (session.verdict(session.current).decision !== "reject") return;
  session.judge(session.current, "reject", reason);
  session.move(1);
}

function isTyping(event) {
  return event.composedPath()[0].matches?.("input, textarea, select, [contenteditable]");
}

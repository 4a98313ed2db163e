// Finishing a review: a last check, the accepted claims as Markdown, and the way on.

import { button, counted, el, make, openDialog } from "./dom.js";

/** `fetchSummary` asks the server; `redraw` loads the page again, now with the others' work. */
export function finish(page, session, { fetchSummary, redraw, addressOf }) {
  const unjudged = session.claims.length - session.judged;
  if (session.work.finished || !unjudged) return conclude();
  const anyway = button(".primary", () => (warning.close(), conclude()), "Finish anyway");
  const back = button("", () => (warning.close(), session.start()), "Go to the first");
  const text = `${counted(unjudged, "claim")} still without a verdict. Finishing shows you other people's verdicts, and cannot be undone.`;
  const warning = openDialog(page, "Finish now?", el("p", text), el("footer", anyway, back));
  back.focus();

  async function conclude() {
    const content = el("div.content", el("p.muted", "Saving…"));
    const dialog = openDialog(page, "Finished", content);
    await session.work.finish();
    try {
      const { markdown, others, next } = await fetchSummary();
      const onward = make("a.button.primary", { href: addressOf(next) }, next ? "Next review" : "Back to reviews");
      const compare = others > 0 && button("", () => dialog.close(), `Compare with ${counted(others, "other labeller")}`);
      content.replaceChildren(...accepted(markdown), el("footer", onward, compare, !next && el("span.muted", "You have finished every review.")));
      onward.focus();
      if (others && dialog.open) dialog.addEventListener("close", redraw);
      else if (others) redraw();
    } catch (error) {
      content.replaceChildren(el("p.alert", error.message));
    }
  }
}

function accepted(markdown) {
  if (!markdown) return [el("p", "You accepted no claims and added no bugs.")];
  const text = make("textarea.markdown", { value: markdown, readOnly: true, rows: 14, ariaLabel: "Accepted claims as Markdown" });
  const copy = button("", () => {
    text.select();
    // `navigator.clipboard` is missing on a team's server that is reached by plain HTTP.
    copy.textContent = document.execCommand("copy") ? "✓ Copied" : "Press Ctrl+C";
  }, "Copy");
  return [el("p.spread", "The claims that you accepted, as Markdown", copy), text];
}

// The bar that stays in view: progress, whether everything is saved, and who is labelling.

import { button, counted, el, keycap } from "./dom.js";

export function toolbar(review, session, outbox, signal) {
  const title = Object.assign(el("h1", review.title), { title: review.title });
  const [saved, alert] = saving(outbox, signal);
  return el("div.toolbar", title, session.claims.length > 0 && progress(session), saved, nameField(review.name), alert);
}

function progress(session) {
  const text = el("span.judged");
  const bar = Object.assign(el("progress"), { max: session.claims.length, ariaLabel: "Claims judged" });
  const undo = button("", () => session.undo(), "Undo", keycap("u"));
  const update = () => {
    bar.value = session.judged;
    text.textContent = `${bar.value} of ${session.claims.length} judged`;
    undo.disabled = !session.canUndo;
  };
  session.addEventListener("change", update);
  update();
  return [bar, text, undo];
}

function saving(outbox, signal) {
  const status = Object.assign(el("span.saving"), { role: "status" });
  const message = el("span");
  const dismiss = button("", () => outbox.dismissRefusals(), "Dismiss");
  const alert = Object.assign(el("p.alert", message, dismiss), { role: "alert" });
  const update = () => {
    const { trouble, refusals } = outbox;
    const unsaved = outbox.waiting().length;
    status.textContent = unsaved ? `${unsaved} unsaved` : refusals.length ? "Not all saved" : "All saved";
    status.classList.toggle("unsaved", unsaved + refusals.length > 0);
    const sentences = [];
    if (unsaved && trouble) sentences.push(trouble, "Your verdicts are kept in this browser and sent again every second.");
    if (refusals.length) sentences.push(`${counted(refusals.length, "verdict")} could not be saved.`, ...new Set(refusals));
    if (message.textContent !== sentences.join(" ")) message.textContent = sentences.join(" ");
    alert.hidden = !sentences.length;
    dismiss.hidden = !refusals.length;
  };
  outbox.addEventListener("change", update, { signal });
  update();
  return [status, alert];
}

function nameField(name) {
  const input = Object.assign(el("input"), { value: name, maxLength: 200, spellcheck: false });
  input.onchange = () => {
    const address = new URL(location);
    address.searchParams.set("as", input.value);
    location.assign(address);
  };
  return el("label.name", el("span.muted", "Labelling as"), input);
}

// Trading precision for coverage among the claims that are already here.

import { el, follow, make } from "./dom.js";

export function slider(session) {
  const { threshold } = session;
  if (threshold.stops.length < 2) return null;
  const input = make("input", { type: "range", max: threshold.stops.length - 1, ariaLabel: "Claims to show" });
  const status = el("p.threshold");
  input.oninput = () => session.setLevel(input.valueAsNumber);
  follow(session, "filter", () => {
    const rule = describe(threshold.stops[threshold.level]);
    status.replaceChildren(el("span", rule), el(session.hidden ? "strong" : "span.muted", `${session.hidden || "None"} hidden`));
    input.value = threshold.level;
    input.ariaValueText = `${rule}, ${session.hidden} hidden`;
  });
  return el("section.slider", status, input, el("p.muted", el("small", "Precision"), el("small", "Coverage")));
}

function describe(weakest) {
  if (!weakest) return "None passed the threshold";
  const score = weakest.score.toFixed(2);
  return weakest.below_threshold ? `Also held back, from ${score}` : `Score ${score} and up`;
}

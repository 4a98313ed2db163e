// What a person can say about a claim, with its key.

export const DECISIONS = [
  { value: "accept", key: "a", label: "Accept", done: "✓ Accepted" },
  { value: "reject", key: "x", label: "Reject", done: "✕ Rejected" },
  { value: "unsure", key: "s", label: "Unsure", done: "? Unsure" },
];

export const REASONS = [
  { value: "false", key: "f", label: "False", meaning: "The bug is not there. Only this counts as a hallucination." },
  { value: "nitpick", key: "n", label: "Nitpick", meaning: "True, but trivial." },
  { value: "duplicate", key: "d", label: "Duplicate", meaning: "Another claim says the same." },
  { value: "off-topic", key: "o", label: "Off-topic", meaning: "Not about this change." },
];

export function describeVerdict({ decision, reason }) {
  return [DECISIONS.find(({ value }) => value === decision)?.done, reason].filter(Boolean).join(": ");
}

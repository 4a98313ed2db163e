// One person's work on one review: the cursor, their verdicts and undo. It touches no element.

const UNJUDGED = { decision: null, reason: null };

/**
 * Emits "change" after anything changes, and under a claim's id when that claim's verdict or focus does.
 * The latter's `detail.reveal` asks for the claim to be brought into view.
 */
export class Session extends EventTarget {
  #verdicts;
  #ticket;
  #outbox;
  #clock;
  #cursor = 0;
  #undo = [];

  constructor({ claims, verdicts, ticket, unsaved, outbox, clock, signal }) {
    super();
    this.claims = claims;
    this.#verdicts = new Map(Object.entries(verdicts));
    this.#ticket = ticket;
    this.#outbox = outbox;
    this.#clock = clock;
    for (const envelope of [...unsaved, ...outbox.waiting()]) this.#replay(envelope);
    outbox.addEventListener("elsewhere", ({ detail }) => this.#replay(detail), { signal });
  }

  get current() {
    return this.claims[this.#cursor];
  }

  get judged() {
    return this.claims.filter((claim) => this.verdict(claim).decision).length;
  }

  get canUndo() {
    return this.#undo.length > 0;
  }

  verdict(claim) {
    return this.#verdicts.get(claim.id) ?? UNJUDGED;
  }

  /** Takes up where the person left off. */
  start() {
    if (this.current) this.focus(this.claims.find((claim) => !this.verdict(claim).decision) ?? this.current, true);
  }

  move(step) {
    this.focus(this.claims[this.#cursor + step] ?? this.current, true);
  }

  focus(claim, reveal = false) {
    const left = this.current;
    this.#cursor = this.claims.indexOf(claim);
    this.#changed(left.id);
    this.#changed(claim.id, reveal);
  }

  judge(claim, decision, reason = null) {
    const before = this.verdict(claim);
    if (before.decision === decision && (reason === null || before.reason === reason)) return;
    // A rejection is saved at once and its reason after it, but to the person they are one step.
    const completes = reason && !before.reason && this.#undo.at(-1)?.claim === claim;
    if (!completes) this.#undo.push({ claim, before });
    this.#record(claim, { decision, reason });
  }

  undo() {
    if (!this.canUndo) return;
    const { claim, before } = this.#undo.pop();
    this.#record(claim, before);
    this.focus(claim, true);
  }

  #record(claim, { decision, reason }) {
    this.#outbox.add(this.#ticket, { kind: "verdict", claim: claim.id, decision, reason, active_ms: this.#clock.lap() });
    this.#set(claim.id, decision, reason);
  }

  #replay({ ticket, event }) {
    if (ticket === this.#ticket && event.kind === "verdict") this.#set(event.claim, event.decision, event.reason);
  }

  #set(id, decision, reason) {
    this.#verdicts.set(id, { decision, reason });
    this.#changed(id);
  }

  #changed(id, reveal = false) {
    this.dispatchEvent(new CustomEvent(id, { detail: { reveal } }));
    this.dispatchEvent(new Event("change"));
  }
}

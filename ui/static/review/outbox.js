// Events wait here until the server acknowledges them. Each has its own key in localStorage, so that
// tabs cannot overwrite each other, and its own ticket, so that any tab can send it.

const RETRY_MS = 1000;
const TIMEOUT_MS = 15000;
const BATCH = 50; // A request that is to outlive its page may carry 64 KB.
const outboxes = new Map();

/** An outbox outlives its review page, so that it goes on sending after the person has moved on. */
export function outboxFor(url, issuer) {
  if (!outboxes.has(issuer)) outboxes.set(issuer, new Outbox(url, `reviewer:${issuer}:`));
  return outboxes.get(issuer);
}

/** Emits "change" when its state does, and "elsewhere" with each envelope that another tab queues. */
class Outbox extends EventTarget {
  /** Why the queue is not moving, if it is not. */
  trouble = "";
  /** Why each event that can never be saved was refused. */
  refusals = [];
  #url;
  #prefix;
  #unstored = new Map();
  #sending = false;

  constructor(url, prefix) {
    super();
    this.#url = url;
    this.#prefix = prefix;
    setInterval(() => this.#flush(), RETRY_MS);
    addEventListener("storage", (event) => this.#onStorage(event));
    addEventListener("pagehide", () => this.waiting().length && this.#send());
    addEventListener("beforeunload", (event) => this.#unstored.size && event.preventDefault());
  }

  add(ticket, event) {
    const order = Math.max(Date.now(), (this.waiting().at(-1)?.order ?? 0) + 1);
    const envelope = { id: crypto.randomUUID(), order, ticket, event };
    try {
      localStorage.setItem(this.#prefix + envelope.id, JSON.stringify(envelope));
    } catch {
      this.#unstored.set(envelope.id, envelope); // Storage is full.
    }
    this.#changed();
    this.#flush();
  }

  /** Oldest first. */
  waiting() {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(this.#prefix));
    const stored = keys.map((key) => JSON.parse(localStorage.getItem(key))).filter(Boolean);
    return [...stored, ...this.#unstored.values()].sort((a, b) => a.order - b.order);
  }

  dismissRefusals() {
    this.refusals = [];
    this.#changed();
  }

  async #flush() {
    if (this.#sending) return;
    this.#sending = true;
    while (this.waiting().length && (await this.#send()));
    this.#sending = false;
  }

  /** True if the whole batch is dealt with. */
  async #send() {
    try {
      const response = await fetch(this.#url, {
        method: "POST",
        headers: { "Content-Type": "application/json" },
        body: JSON.stringify(this.waiting().slice(0, BATCH)),
        keepalive: true,
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      this.trouble = response.ok ? this.#settle(await response.json()) : (await response.text()) || "The server failed.";
    } catch {
      this.trouble = "The server does not answer.";
    }
    this.#changed();
    return !this.trouble;
  }

  #settle(receipts) {
    for (const { id, outcome, why } of receipts) {
      if (outcome === "later") continue;
      if (outcome === "refused") this.refusals.push(why);
      localStorage.removeItem(this.#prefix + id);
      this.#unstored.delete(id);
    }
    return receipts.find(({ outcome }) => outcome === "later")?.why ?? "";
  }

  #onStorage({ key, newValue }) {
    if (!key?.startsWith(this.#prefix)) return;
    if (newValue) this.dispatchEvent(new CustomEvent("elsewhere", { detail: JSON.parse(newValue) }));
    this.#changed();
  }

  #changed() {
    this.dispatchEvent(new Event("change"));
  }
}

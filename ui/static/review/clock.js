// Time spent working: a hidden tab does not count, nor more than a minute of any pause.

const IDLE_MS = 60_000;
const SIGNS_OF_LIFE = ["keydown", "pointerdown", "pointermove", "wheel", "visibilitychange"];

export class ActiveClock {
  #total = 0;
  #last = performance.now();
  #visible = !document.hidden;

  constructor(signal) {
    for (const type of SIGNS_OF_LIFE) addEventListener(type, () => this.#tick(), { capture: true, passive: true, signal });
  }

  /** Active milliseconds since the last lap. */
  lap() {
    this.#tick();
    const elapsed = Math.round(this.#total);
    this.#total = 0;
    return elapsed;
  }

  #tick() {
    const now = performance.now();
    if (this.#visible) this.#total += Math.min(now - this.#last, IDLE_MS);
    this.#last = now;
    this.#visible = !document.hidden;
  }
}

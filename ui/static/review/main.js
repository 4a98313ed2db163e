// Puts the review page together. The parts know the session and not each other.

import { claimCard, unlocatedCard } from "./card.js";
import { ActiveClock } from "./clock.js";
import { el } from "./dom.js";
import { fileSection, readingOrder } from "./file.js";
import { listenForKeys } from "./keys.js";
import { outboxFor } from "./outbox.js";
import { Session } from "./session.js";
import { sidebar } from "./sidebar.js";
import { toolbar } from "./toolbar.js";

const STYLES = ["page.css", "diff.css", "card.css"];
const mounted = new WeakMap();

/** Returns what undoes it. Streamlit may ask again on a rerun, which must not move the cursor. */
export function mount(root, data) {
  if (!mounted.has(root)) {
    const lifetime = new AbortController();
    const page = el("div.page", el("p.muted", "Loading the review…"));
    root.append(page);
    open(root, page, data, lifetime.signal).catch((error) => page.replaceChildren(el("p.alert", error.message)));
    mounted.set(root, () => {
      lifetime.abort();
      page.remove();
      mounted.delete(root);
    });
  }
  return mounted.get(root);
}

async function open(root, page, { prefix, ticket, issuer }, signal) {
  const outbox = outboxFor(`${prefix}/events`, issuer);
  // Read first: an event that is saved while the review loads may be in neither the answer nor the queue.
  const unsaved = outbox.waiting();
  const [review] = await Promise.all([fetchReview(prefix, ticket, signal), ...STYLES.map((s) => loadStyle(root, s))]);
  if (signal.aborted) return;

  const claims = readingOrder(review.files, review.claims);
  const session = new Session({ claims, verdicts: review.verdicts, ticket, unsaved, outbox, clock: new ActiveClock(signal), signal });
  const cards = new Map(claims.map((claim) => [claim, claimCard(claim, session)]));
  const files = review.files.map((file, index) => {
    const own = claims.filter((claim) => claim.location.file === index);
    return { file, claims: own, element: fileSection(file, own, cards) };
  });
  const unlocated = review.unlocated.map((claim) => ({ claim, element: unlocatedCard(claim) }));
  page.replaceChildren(
    toolbar(review, session, outbox, signal),
    sidebar(review, files, unlocated),
    el("div.files", files.map((file) => file.element), unlocated.map((claim) => claim.element)),
  );
  listenForKeys(session, signal);
  session.start();
}

async function fetchReview(prefix, ticket, signal) {
  const response = await fetch(`${prefix}/review`, { headers: { "X-Ticket": ticket }, signal });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

function loadStyle(root, name) {
  return new Promise((onload, reject) => {
    const onerror = () => reject(new Error("The page could not be loaded. Reload it."));
    root.append(Object.assign(el("link"), { rel: "stylesheet", href: new URL(name, import.meta.url), onload, onerror }));
  });
}

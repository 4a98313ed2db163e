// What is worth keeping in the browser, but can be done without.

export function recall(key) {
  return localStorage.getItem(`reviewer-${key}`);
}

export function remember(key, value) {
  try {
    localStorage.setItem(`reviewer-${key}`, value);
  } catch {
    // Storage is full.
  }
}

export function forget(key) {
  localStorage.removeItem(`reviewer-${key}`);
}

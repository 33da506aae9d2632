// What the ledger does not hold yet, kept in this browser: drafts, open tabs, a request under way.
const prefix = `fdeledger:${document.getElementById("run").dataset.run}:`;

export const recall = (name) => JSON.parse(localStorage.getItem(prefix + name));

/** Keeps a value, or with null forgets it. False if the browser has no room. */
export function keep(name, value) {
  try {
    if (value === null) localStorage.removeItem(prefix + name);
    else localStorage.setItem(prefix + name, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

export function forgetAll() {
  for (const key of Object.keys(localStorage)) if (key.startsWith(prefix)) localStorage.removeItem(key);
}

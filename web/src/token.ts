/** The token that lets this page in: a link's, which comes in its fragment, or the one that pairing gave. */

const KEY = `dreamwalking-token:${location.pathname}`;

/** Return the link's token, or the one from before. The address bar is cleared: others can see it. */
export function findToken(): string | null {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token) {
    sessionStorage.setItem(KEY, token);
    history.replaceState(null, "", location.pathname + location.search);
  }
  return sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY);
}

/** A pairing outlasts the tab and the browser, where a link's token does not. */
export function keepPairing(token: string): void {
  localStorage.setItem(KEY, token);
}

export function forgetToken(token: string): void {
  for (const storage of [sessionStorage, localStorage]) if (storage.getItem(KEY) === token) storage.removeItem(KEY);
}

// A new session's link differs from the open page only in its fragment, so following it would not load the page.
addEventListener("hashchange", () => location.reload());

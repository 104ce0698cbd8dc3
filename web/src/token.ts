/** The token that lets this page in. It comes in the link's fragment, which browsers never send to a server. */

const KEY = `dreamwalking-token:${location.pathname}`;

/** Return the link's token, or the one from before a reload. The address bar is cleared: others can see it. */
export function findToken(): string | null {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token) {
    keepToken(token);
    history.replaceState(null, "", location.pathname + location.search);
  }
  return sessionStorage.getItem(KEY);
}

export function keepToken(token: string): void {
  sessionStorage.setItem(KEY, token);
}

export function forgetToken(): void {
  sessionStorage.removeItem(KEY);
}

// A new session's link differs from the open page only in its fragment, so following it would not load the page.
addEventListener("hashchange", () => location.reload());

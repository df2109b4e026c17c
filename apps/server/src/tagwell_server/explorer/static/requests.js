// Asking the server for a page, and saying why that failed.

export const UNREACHABLE = "The server cannot be reached.";

export function parse(html) {
  return new DOMParser().parseFromString(html, "text/html");
}

/** Why the server sent its refusal or sign-in page, or a proxy sent one of its own. */
export function causeOf(status, page) {
  if (status === 401) return "You are signed out. Sign in again in another tab.";
  const message = page.querySelector("[role=alert]")?.textContent;
  return message ? `The server says: ${message}.` : `The server answered with status ${status}.`;
}

export function alertOf(message) {
  const alert = document.createElement("p");
  alert.className = "notice bad";
  alert.role = "alert";
  alert.textContent = message;
  return alert;
}

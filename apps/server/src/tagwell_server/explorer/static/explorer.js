// Every page works without these scripts. They add searching as you type, dropping files, keys,
// the browser's time zone, and forms that lose nothing when a request fails.

import { guardForms } from "./forms.js";
import { keepResultsCurrent } from "./results.js";
import { uploadOnDrop } from "./upload.js";

const YEAR_SECONDS = 365 * 24 * 3600;

/** The server draws times in the zone that a cookie names. */
function tellTimeZone() {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const cookie = `tagwell-zone=${encodeURIComponent(zone)}`;
  const isSet = () => document.cookie.split("; ").includes(cookie);
  if (isSet()) return;
  document.cookie = `${cookie}; path=/; max-age=${YEAR_SECONDS}; samesite=lax`;
  const drawnIn = document.body.dataset.zone;
  if (drawnIn && drawnIn !== zone && isSet()) location.reload();
}

/** "/" goes to the search box, and the arrow keys move between it and the results. */
function handleKey(event) {
  const box = document.querySelector("input[type=search]");
  if (!box || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.key === "/" && !event.target.matches("input, textarea")) {
    event.preventDefault();
    box.focus();
    box.select();
  }
  const stops = [box, ...document.querySelectorAll("#results a.content")];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step && stops.includes(event.target)) {
    event.preventDefault();
    stops[stops.indexOf(event.target) + step]?.focus();
  }
}

async function copy({ target }) {
  if (!target.matches("[data-copy]")) return;
  const text = target.nextElementSibling;
  try {
    await navigator.clipboard.writeText(text.textContent);
    target.textContent = "Copied";
  } catch {
    // A page that another machine serves without TLS has no clipboard.
    getSelection().selectAllChildren(text);
    target.textContent = "Selected: now copy it";
  }
}

tellTimeZone();
keepResultsCurrent();
guardForms();
uploadOnDrop();
document.addEventListener("keydown", handleKey);
document.addEventListener("click", copy);

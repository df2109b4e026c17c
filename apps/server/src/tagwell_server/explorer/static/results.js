// The results on a page always belong to the query above them.

import { UNREACHABLE, alertOf, causeOf, parse } from "./requests.js";

const TYPING_PAUSE_MS = 120;
const REFRESH_MS = 1000;

const address = () => location.pathname + location.search;
const isEdited = (input) => input.value !== input.defaultValue;
let drawnFor = address();
let loading;

/** Fetch this address, and swap in the parts that are marked `data-replace`. */
async function load() {
  loading?.abort();
  const { signal } = (loading = new AbortController());
  drawnFor = address();
  let response, page;
  try {
    response = await fetch(drawnFor, { signal });
    page = parse(await response.text());
  } catch {
    if (!signal.aborted) showFailure(UNREACHABLE);
    return;
  }
  if (page.getElementById("results")) swapIn(page);
  // Another kind of page has come, such as the one for signing in.
  else if (response.ok || response.status === 401) location.reload();
  else showFailure(causeOf(response.status, page));
}

function swapIn(page) {
  const focused = document.activeElement;
  for (const part of document.querySelectorAll("[data-replace]")) {
    const fresh = page.getElementById(part.id);
    for (const { id } of part.querySelectorAll("details[id][open]")) {
      fresh.querySelector(`#${id}`)?.setAttribute("open", "");
    }
    part.replaceWith(fresh);
  }
  if (!focused.isConnected && focused.name) document.getElementsByName(focused.name)[0]?.focus();
  document.title = page.title;
}

function showFailure(cause) {
  const alert = alertOf(`${cause} `);
  const retry = Object.assign(document.createElement("button"), {
    type: "button",
    className: "link",
    textContent: "Try again",
    onclick: load,
  });
  alert.append(retry);
  const results = document.getElementById("results");
  results.replaceChildren(alert);
  results.ariaBusy = null;
}

function searchAsYouType(form) {
  let timer;
  // The first change makes an entry in the history and later ones replace it, until Enter.
  let editing = false;

  function search({ finished }) {
    const filled = [...new FormData(form)].filter(([, value]) => value !== "");
    const url = `${location.pathname}?${new URLSearchParams(filled)}`;
    if (url !== address()) history[editing ? "replaceState" : "pushState"](null, "", url);
    editing = !finished;
    load();
  }

  form.addEventListener("input", () => {
    document.getElementById("results").ariaBusy = "true";
    clearTimeout(timer);
    timer = setTimeout(search, TYPING_PAUSE_MS, { finished: false });
  });
  form.addEventListener("submit", (event) => {
    clearTimeout(timer);
    if (event.submitter?.formMethod === "post") return;
    event.preventDefault();
    search({ finished: true });
  });
  // On a slow link, people type before this script has come.
  if ([...form.querySelectorAll("input:not([type=checkbox])")].some(isEdited)) search({ finished: false });
}

/** Follows an import, or re-tagging, until it has ended. */
function refreshWhileBusy() {
  if (!document.querySelector("[data-refresh]")) return;
  setTimeout(() => load().finally(refreshWhileBusy), REFRESH_MS);
}

export function keepResultsCurrent() {
  document.querySelectorAll("form[data-live]").forEach(searchAsYouType);
  // Going to an anchor and back also fires this, but needs no new page.
  addEventListener("popstate", () => address() === drawnFor || location.replace(address()));
  refreshWhileBusy();
}

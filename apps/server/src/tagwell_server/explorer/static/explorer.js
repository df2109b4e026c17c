// Every page works without this script. It adds searching as you type, keys and dropping files.

const TYPING_PAUSE_MS = 120;
const REFRESH_MS = 2000;

let loading;

/** Fetch a page, and swap in its parts that are marked `data-replace`. */
async function load(url) {
  loading?.abort();
  loading = new AbortController();
  const response = await fetch(url, { signal: loading.signal });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!page.getElementById("results")) {
    // Another kind of page has come, such as the one for signing in.
    location.assign(url);
    return;
  }
  for (const part of document.querySelectorAll("[data-replace]")) {
    part.replaceWith(page.getElementById(part.id));
  }
  document.title = page.title;
}

function ignoreAbort(error) {
  if (error.name !== "AbortError") throw error;
}

function searchAsYouType(form) {
  let timer;
  // The first change makes an entry in the history and later ones replace it, until Enter.
  let editing = false;

  async function search({ finished }) {
    if (!form.checkValidity()) return;
    const filled = [...new FormData(form)].filter(([, value]) => value !== "");
    const url = new URL(location.pathname, location);
    url.search = new URLSearchParams(filled);
    if (url.href !== location.href) history[editing ? "replaceState" : "pushState"](null, "", url);
    editing = !finished;
    await load(url).catch(ignoreAbort);
  }

  form.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(search, TYPING_PAUSE_MS, { finished: false });
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    clearTimeout(timer);
    search({ finished: true });
  });
  // Following a link to an anchor also fires this, but needs no new page.
  addEventListener("popstate", () => location.hash || location.replace(location.href));
}

function refreshWhileTagging() {
  if (!document.querySelector("[data-refresh]")) return;
  setTimeout(() => load(location.href).finally(refreshWhileTagging), REFRESH_MS);
}

function uploadOnDrop(form) {
  const input = form.elements.files;
  const message = form.querySelector("[role=status]");

  function upload() {
    const bytes = [...input.files].reduce((sum, file) => sum + file.size, 0);
    const fits = bytes <= Number(form.dataset.limit);
    message.textContent = fits ? "Uploading…" : "That is too large. Use the command line for it.";
    if (fits) form.submit();
  }

  input.addEventListener("change", () => input.files.length && upload());
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    form.classList.add("dragging");
  });
  document.addEventListener("dragleave", () => form.classList.remove("dragging"));
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    form.classList.remove("dragging");
    input.files = event.dataTransfer.files;
    if (input.files.length) upload();
  });
  // So that reloading a report, or going back to it, does not offer to send the files again.
  history.replaceState(null, "", location.href);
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

function confirmFirst(event) {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
}

document.querySelectorAll("form[data-live]").forEach(searchAsYouType);
document.querySelectorAll("form.upload").forEach(uploadOnDrop);
document.addEventListener("keydown", handleKey);
document.addEventListener("submit", confirmFirst);
refreshWhileTagging();

// Files and folders that are dropped on any page, or chosen on the import page, are imported.

import { UNREACHABLE, alertOf, causeOf, parse } from "./requests.js";

// Other hidden folders are sent, since `.obsidian` tells how to read a vault.
const NEVER_SENT = new Set([".git", "node_modules"]);

const { upload: destination, limit } = document.body.dataset;

async function* filesUnder(entry) {
  if (entry.isFile) {
    yield [entry.fullPath.slice(1), await new Promise((done, fail) => entry.file(done, fail))];
  } else if (!NEVER_SENT.has(entry.name)) {
    const reader = entry.createReader();
    const next = () => new Promise((done, fail) => reader.readEntries(done, fail));
    for (let batch; (batch = await next()).length; ) {
      for (const child of batch) yield* filesUnder(child);
    }
  }
}

/** Each file's path and the file. The items must be taken before the event's handler returns. */
async function dropped({ items }) {
  const tops = [...items]
    .filter((item) => item.kind === "file")
    .map((item) => item.webkitGetAsEntry() ?? item.getAsFile());
  const files = [];
  for (const top of tops) {
    if (top instanceof File) files.push([top.name, top]);
    else for await (const each of filesUnder(top)) files.push(each);
  }
  return files;
}

function chosen(input) {
  const files = [...input.files].map((file) => [file.webkitRelativePath || file.name, file]);
  input.value = "";
  return files.filter(([path]) => !path.split("/").some((name) => NEVER_SENT.has(name)));
}

function show(element) {
  document.getElementById("uploading")?.remove();
  element.id = "uploading";
  document.querySelector("main").prepend(element);
  element.scrollIntoView({ block: "nearest" });
}

function upload(files) {
  const bytes = files.reduce((sum, [, file]) => sum + file.size, 0);
  if (!files.length) return show(alertOf("There are no files in that."));
  if (bytes > Number(limit)) return show(alertOf("That is too large. Use the command line for it."));

  const body = new FormData(document.querySelector("form.upload") ?? undefined);
  body.delete("files");
  for (const [path, file] of files) body.append("files", file, path);
  body.set("modified", JSON.stringify(files.map(([, file]) => file.lastModified / 1000)));

  const panel = Object.assign(document.createElement("label"), {
    className: "panel step",
    textContent: "Uploading. Keep this page open until the import starts.",
  });
  const bar = panel.appendChild(document.createElement("progress"));
  panel.toggleAttribute("data-unsaved");
  show(panel);

  // Unlike fetch, this reports how much has been sent.
  const request = new XMLHttpRequest();
  request.upload.onprogress = ({ loaded, total }) => (bar.value = loaded / total);
  request.onerror = () => show(alertOf(`${UNREACHABLE} Nothing was imported.`));
  request.onload = () => {
    if (request.status !== 200) return show(alertOf(causeOf(request.status, parse(request.response))));
    panel.removeAttribute("data-unsaved");
    location.assign(request.responseURL);
  };
  request.open("POST", destination);
  request.send(body);
}

export function uploadOnDrop() {
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  document.addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", Boolean(destination));
  });
  document.addEventListener("dragleave", () => document.body.classList.remove("dragging"));
  document.addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    document.body.classList.remove("dragging");
    if (!destination) return show(alertOf("To import, sign in with a token that may write here."));
    dropped(event.dataTransfer).then(upload, () => show(alertOf("That cannot be read.")));
  });
  for (const input of document.querySelectorAll(".upload input[type=file]")) {
    input.addEventListener("change", () => input.files.length && upload(chosen(input)));
  }
}

// Forms that change something: each is sent once, and typed text outlives a failed request.

import { UNREACHABLE, alertOf, causeOf, parse } from "./requests.js";

async function save(form) {
  let cause = UNREACHABLE;
  try {
    const body = new URLSearchParams(new FormData(form));
    const response = await fetch(form.action, { method: "POST", body });
    const page = parse(await response.text());
    const redrawn = page.querySelector("form.editor");
    if (response.redirected) {
      delete form.dataset.unsaved;
      location.assign(response.url);
      return;
    }
    if (redrawn) {
      form.replaceWith(redrawn);
      redrawn.querySelector("[role=alert]").scrollIntoView({ block: "center" });
      return;
    }
    cause = causeOf(response.status, page);
  } catch {
    // The cause stays as it is.
  }
  const alert = alertOf(`${cause} Your text is still here: save it again.`);
  form.querySelector("[role=alert]")?.remove();
  form.querySelector(".actions").before(alert);
  form.ariaBusy = null;
}

function submit(event) {
  const { target: form, submitter } = event;
  if ((submitter?.formMethod || form.method) !== "post" || event.defaultPrevented) return;
  const question = submitter?.dataset.confirm;
  if (question && !confirm(question)) {
    event.preventDefault();
  } else if (form.matches(".editor")) {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    save(form);
  }
}

export function guardForms() {
  document.addEventListener("submit", submit);
  // What is typed while a form is being saved would be lost with the page.
  document.addEventListener("beforeinput", (event) => {
    if (event.target.form?.ariaBusy) event.preventDefault();
  });
  document.addEventListener("input", ({ target }) => {
    target.closest(".editor")?.toggleAttribute("data-unsaved", true);
  });
  document.addEventListener("click", ({ target }) => {
    target.closest("[data-discard]")?.closest("form").removeAttribute("data-unsaved");
  });
  addEventListener("beforeunload", (event) => {
    if (document.querySelector("[data-unsaved]")) event.preventDefault();
  });
  // The browser may bring a page back as it was left, in the middle of saving.
  addEventListener("pageshow", () => document.querySelector(".editor")?.removeAttribute("aria-busy"));
}

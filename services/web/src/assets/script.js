// Every page works without this script. It adds the keyboard, decisions with no reload, and live progress.
const REFRESH_MS = 1500;
const main = () => document.querySelector("main");
const cards = () => [...document.querySelectorAll(".record:not([inert])")];
const current = () => document.querySelector(".record.current");
const boxes = () => [...document.querySelectorAll(".record:not([inert]) .pick")];
const cardWith = (id) => cards().find((card) => card.id === id);
/** The record that was just edited, restored or refused. */
const mentioned = () => cardWith(document.querySelector(".toast")?.dataset.record);
const parse = (html) => new DOMParser().parseFromString(html, "text/html");

function say(text) {
  const spoken = document.getElementById("spoken");
  if (text && spoken.textContent !== text) spoken.textContent = text;
}

function choose(card, { focus = true } = {}) {
  current()?.classList.remove("current");
  card?.classList.add("current");
  if (!focus) return;
  card?.focus({ preventScroll: true });
  card?.scrollIntoView({ block: "nearest" });
}

function showSelection() {
  const picked = boxes().filter((box) => box.checked).length;
  for (const button of document.querySelectorAll("#bulk [data-needs]")) button.disabled = picked < button.dataset.needs;
  const all = document.getElementById("pick-all");
  if (!all) return;
  all.checked = picked > 0 && picked === boxes().length;
  all.indeterminate = picked > 0 && !all.checked;
  document.getElementById("picked").textContent = picked > 0 ? `${picked} selected` : "Select all";
}

/** Shows a newer rendering of this page, and keeps what was selected, open and focused. */
function swap(page) {
  const picked = new Set(boxes().flatMap((box) => (box.checked ? box.value : [])));
  const open = [...main().querySelectorAll("details")].map((details) => details.open);
  const focusable = () => [...document.querySelectorAll("a, button, summary")];
  const focused = document.activeElement.outerHTML;
  for (const id of ["main", "sections"]) document.getElementById(id).replaceWith(page.getElementById(id));
  for (const box of boxes()) box.checked = picked.has(box.value);
  for (const [place, details] of [...main().querySelectorAll("details")].entries()) details.open = open[place];
  focusable()
    .find((element) => element.outerHTML === focused)
    ?.focus({ preventScroll: true });
  showSelection();
  say([...document.querySelectorAll("[data-say]")].map((line) => line.textContent).join(" "));
}

let queue = Promise.resolve();
let unanswered = 0;
let refusals = [];

function showFailure(text) {
  const notice = Object.assign(document.createElement("p"), { className: "toast", role: "alert", textContent: text });
  document.querySelector(".toast")?.remove();
  main().append(notice);
}

async function send(url, body, decided) {
  try {
    const response = await fetch(url, { method: "POST", body });
    const page = parse(await response.text());
    if (!response.ok) throw new Error(page.querySelector("main p")?.textContent ?? `HTTP ${response.status}`);
    if (!page.getElementById("sections")) return location.reload();
    // Later decisions are on their way, so this rendering is already old; but a refusal in it must still be seen.
    if (unanswered > 1) return void refusals.push(...page.querySelectorAll(".refusal"));
    page.querySelector(".toast div")?.append(...refusals.splice(0));
    const [id, place] = [current()?.id, cards().indexOf(current())];
    swap(page);
    choose(mentioned() ?? cardWith(id) ?? cards()[Math.min(Math.max(place, 0), cards().length - 1)]);
  } catch (error) {
    for (const card of decided) card.inert = false;
    const text = `The decision was not confirmed, so reload the page to check: ${error.message}`;
    refusals = [...refusals, Object.assign(document.createElement("p"), { textContent: text })].slice(
      0,
      unanswered - 1,
    );
    showFailure(text);
  } finally {
    unanswered -= 1;
  }
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.hasAttribute("data-quick")) return;
  event.preventDefault();
  const body = new URLSearchParams(new FormData(form, event.submitter));
  const targets = body.getAll("target");
  const decided = cards().filter((card) => targets.includes(card.dataset.target));
  // The next record is current at once, so that a quick second key decides on it, as seen, and not on this one.
  const from = cards().indexOf(decided[0]);
  for (const card of decided) card.inert = true;
  if (from >= 0) choose(cards()[Math.min(from, cards().length - 1)]);
  unanswered += 1;
  queue = queue.then(() => send(form.getAttribute("action"), body, decided));
});

// The second half of a double click would land on the record that has just moved up.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("[data-quick] button")) event.preventDefault();
});

document.addEventListener("change", ({ target }) => {
  if (target.id === "pick-all") for (const box of boxes()) box.checked = target.checked;
  showSelection();
});

for (const type of ["focusin", "pointerdown"]) {
  document.addEventListener(type, ({ target }) => {
    const card = target.closest?.(".record");
    if (card) choose(card, { focus: false });
  });
}

function step(by) {
  choose(cards()[Math.max(cards().indexOf(current()) + by, 0)] ?? current());
}

/** A key presses the control that names it: the selection's, else the current record's, else the page's. */
function press(key) {
  const named = `[data-key="${CSS.escape(key)}"]:not(:disabled)`;
  const control =
    document.querySelector(`#bulk ${named}`) ??
    current()?.querySelector(named) ??
    document.querySelector(`${named}:not(.record *)`);
  if (control?.type === "search") control.focus();
  else control?.click();
  return Boolean(control);
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (key === "Escape") target.blur();
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (target.matches("select, textarea, input:not([type=checkbox])") || !document.querySelector("[data-keys]")) return;
  if (key === "j" || key === "k") step(key === "j" ? 1 : -1);
  // A key held down must not approve the whole queue.
  else if (event.repeat) return;
  else if (key === "u") queue.then(() => press(key));
  else if (!press(key)) return;
  event.preventDefault();
});

async function refresh() {
  if (!main().hasAttribute("data-live")) return;
  if (!document.hidden) {
    try {
      const page = parse(await (await fetch(location.href)).text());
      if (!page.getElementById("sections")) return location.reload();
      swap(page);
    } catch {
      showFailure("Vigie does not answer, so this page may be out of date. Still trying.");
    }
  }
  setTimeout(refresh, REFRESH_MS);
}

document.documentElement.classList.add("scripted");
choose(mentioned() ?? cards()[0], { focus: mentioned() !== undefined });
showSelection();
setTimeout(refresh, REFRESH_MS / 3);

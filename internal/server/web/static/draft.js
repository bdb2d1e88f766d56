// Keeps what a reviewer has ticked and typed until the request is decided, through
// Back, a reload, another tab and a new sign-in. A lost tick would change a file that
// was meant to be spared. This builds on page.js, which is loaded first.
"use strict";

const draftPrefix = "draft ";

function readDraft(name) {
  try {
    return JSON.parse(localStorage.getItem(draftPrefix + name));
  } catch {
    return null;
  }
}

// writeDraft reports whether the browser has kept it.
function writeDraft(name, draft) {
  try {
    localStorage.setItem(draftPrefix + name, JSON.stringify(draft));
    return true;
  } catch {
    return false;
  }
}

function dropDrafts(isOver) {
  try {
    const names = Object.keys(localStorage).filter((key) => key.startsWith(draftPrefix)).map((key) => key.slice(draftPrefix.length));
    for (const name of names.filter(isOver)) localStorage.removeItem(draftPrefix + name);
  } catch {
    // Without storage there are none.
  }
}

function whenShownAgain(show) {
  addEventListener("pageshow", show);
  addEventListener("storage", show);
  show();
}

const numbersIn = (text) => text.split(" ").filter(Boolean);

// A plan's draft maps each ticked operation to its group, and each ticked group to
// its size. That is enough to count what is left out on pages that are not shown.
function watchPlan(plan) {
  const name = plan.dataset.request;
  const boxes = all("#plan input[type=checkbox]");
  const [approve, reason, stale] = ["#approve", "#deny-reason", "#stale-ops"].map(one);
  const carried = (field) => all(`#plan input[type=hidden][name=${field}]:not(#stale-ops)`);
  let draft = { skip: {}, skip_group: {}, reason: reason.value, expires: Number(plan.dataset.expires) };
  const note = (box) => {
    if (box.checked) draft[box.name][box.value] = Number(box.dataset.group ?? box.dataset.size);
    else delete draft[box.name][box.value];
  };
  // Ticks that only the server knows of, which it carries from page to page in the form.
  const serverCarries = !readDraft(name) && carried("skip").length + carried("skip_group").length > 0;
  boxes.forEach(note);
  let stored = !serverCarries && (readDraft(name) || writeDraft(name, draft));

  function countLeftOut() {
    const groupOf = { ...draft.skip };
    const groups = numbersIn(stale?.dataset.groups ?? "");
    numbersIn(stale?.value ?? "").forEach((op, i) => (groupOf[op] = groups[i]));
    const singly = Object.values(groupOf).filter((group) => !(group in draft.skip_group)).length;
    return Object.values(draft.skip_group).reduce((sum, size) => sum + size, singly);
  }

  function carryInForm(field) {
    const shown = new Set(boxes.filter((box) => box.name === field).map((box) => box.value));
    const value = Object.keys(draft[field]).filter((index) => !shown.has(index)).join(" ");
    for (const input of carried(field)) input.remove();
    if (value) plan.append(Object.assign(document.createElement("input"), { type: "hidden", name: field, value }));
  }

  function show() {
    if (stored) draft = readDraft(name) ?? draft;
    for (const box of boxes) {
      box.checked = box.value in draft[box.name];
      if (box.name === "skip") box.closest("li").classList.toggle("out", box.dataset.group in draft.skip_group);
    }
    if (reason.value !== draft.reason) reason.value = draft.reason;
    if (!serverCarries) {
      ["skip", "skip_group"].forEach(carryInForm);
      one("#elsewhere")?.remove();
    }
    if (!approve) return;
    const count = countLeftOut();
    if (serverCarries) approve.textContent = approve.dataset.part;
    else approve.textContent = count ? `${approve.dataset.part} (${count.toLocaleString("en")} left out)` : approve.dataset.whole;
  }

  function save() {
    stored &&= writeDraft(name, draft);
    show();
  }
  plan.addEventListener("change", ({ target }) => {
    if (!boxes.includes(target)) return;
    note(target);
    save();
  });
  reason.addEventListener("input", () => {
    draft.reason = reason.value;
    save();
  });
  whenShownAgain(show);
  return () => stored;
}

// Where the ticks need no carrying, a page is turned by a plain link, which Back can return to.
function turnByLinks(plan, ticksAreSafe) {
  plan.addEventListener("submit", (event) => {
    const isStay = event.submitter === one("#stay");
    const searches = event.submitter === one("#search") || (isStay && document.activeElement === one("#find"));
    if (isStay && !searches) return event.preventDefault();
    if (!ticksAreSafe() || !(searches || event.submitter?.matches("[data-turn]"))) return;
    event.preventDefault();
    location.assign(searches ? `${plan.action}?find=${encodeURIComponent(one("#find").value)}` : event.submitter.formAction);
  });
}

// In bulk, the ticks that matter are those that were taken away.
function watchBulk(form) {
  const week = 7 * 24 * 3600 * 1000;
  const boxes = all("#bulk [name=pick]");
  let draft = { spared: {}, reason: one("#deny-reason").value, expires: Date.now() + week };
  const relabel = () => {
    const ticked = boxes.filter((box) => box.checked).length;
    one("#approve").textContent = `Approve ${ticked}`;
    one("#deny").textContent = `Deny ${ticked}`;
    for (const button of all("#approve, #deny")) button.disabled = ticked === 0;
  };
  form.addEventListener("input", ({ target }) => {
    if (boxes.includes(target)) draft.spared[target.value] = !target.checked;
    draft.reason = one("#deny-reason").value;
    writeDraft("bulk", draft);
    relabel();
  });
  whenShownAgain(() => {
    draft = readDraft("bulk") ?? draft;
    for (const box of boxes) if (draft.spared[box.value]) box.checked = false;
    one("#deny-reason").value = draft.reason;
    relabel();
  });
}

{
  const plan = one("#plan");
  const waits = plan && "expires" in plan.dataset;
  const decided = one("#decided") ? "bulk" : !waits && plan?.dataset.request;
  dropDrafts((name) => name === decided || !(readDraft(name)?.expires > Date.now()));
  // While a decision is queued there is no form to fill in, but its draft is kept in case it is withdrawn.
  if (plan) turnByLinks(plan, one("#deny-reason") ? watchPlan(plan) : () => true);
  if (one("#bulk")) watchBulk(one("#bulk"));
}

// Every page works without this script. It adds a live inbox, keys and small comforts.
"use strict";

const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];

// A session's address is kept where only this origin, and so only this port, can
// read it. A new tab or a colleague's link then finds its way back in.
async function resumeSession() {
  const { base } = document.body.dataset;
  if (base) return localStorage.setItem("base", base);
  const kept = localStorage.getItem("base");
  if (!kept || !one("#sign-in") || one("#refusal, #unmade")) return;
  const { ok, status } = await fetch(`${kept}/events`, { method: "HEAD" });
  if (ok) location.replace(kept + one("#sign-in").dataset.next);
  else if (status === 401) localStorage.removeItem("base");
}

// No row ever moves: a new one joins at the end, and a decided one fades in place.
function mergeInbox(inbox, page) {
  const maxRows = 200;
  const fresh = page.getElementById("inbox");
  // Rows from before the fresh page begins may well be waiting still.
  const since = "older" in fresh.dataset ? Number(fresh.firstElementChild.dataset.created) : 0;
  for (const row of inbox.children) {
    const twin = page.getElementById(row.id);
    if (twin) {
      row.querySelector("time").textContent = twin.querySelector("time").textContent;
      row.querySelector(".pick input").disabled = twin.querySelector(".pick input").disabled;
      row.querySelector(".marks").replaceWith(twin.querySelector(".marks"));
    } else if (Number(row.dataset.created) > since) {
      row.classList.add("gone");
      row.querySelector("time").textContent = "closed";
    }
  }
  const arrivals = [...fresh.children].filter((row) => !document.getElementById(row.id));
  const missed = since > 0 && arrivals.length === fresh.children.length;
  if (missed || inbox.children.length + arrivals.length > maxRows) {
    one("#overflow").hidden = false;
  } else {
    for (const row of arrivals) row.classList.add("new");
    inbox.append(...arrivals);
  }
  const pending = Number(fresh.dataset.pending);
  const label = page.getElementById("pending").textContent;
  if (one("#pending").textContent !== label) one("#pending").textContent = label;
  document.title = (pending ? `(${pending}) ` : "") + page.title;
  showHints();
}

function watchInbox(inbox) {
  let source = null;
  let busy = false;
  let again = false;
  const show = (state) => {
    one("#live").textContent = state;
    one("#live").dataset.state = state;
  };
  async function refresh() {
    again = true;
    if (busy) return;
    busy = true;
    while (again) {
      again = false;
      try {
        const response = await fetch(location.href);
        if (response.status === 401 || response.status === 403) return location.reload();
        if (response.ok) mergeInbox(inbox, new DOMParser().parseFromString(await response.text(), "text/html"));
      } catch {
        show("Offline");
      }
    }
    busy = false;
  }
  // A browser allows a host only six connections, so a hidden tab gives its own up.
  function connect() {
    source?.close();
    if (document.hidden) return;
    source = new EventSource(`${document.body.dataset.base}/events`);
    source.onmessage = () => {
      show("Live");
      refresh();
    };
    source.onerror = () => {
      show("Offline");
      refresh();
    };
  }
  connect();
  document.addEventListener("visibilitychange", connect);
  setInterval(() => {
    refresh(); // keeps the ages true, and a hidden tab's count
    if (source?.readyState === EventSource.CLOSED) connect();
  }, 30_000);
}

function watchPicks() {
  const relabel = () => {
    const ticked = all("#inbox li:not(.gone) :checked").length;
    one("#together").textContent = ticked ? `Decide ${ticked} together…` : "Decide together…";
  };
  one("#inbox").addEventListener("change", relabel);
  addEventListener("pageshow", relabel);
}

// A browser's own error page would not say whether a decision had arrived, and would
// lose the form. So the server is asked first whether it is there. If the sign-in has
// lapsed the form goes on, and the server says that itself.
async function serverIsThere() {
  try {
    const { status } = await fetch(`${document.body.dataset.base}/events`, { method: "HEAD", signal: AbortSignal.timeout(15_000) });
    return status !== 502 && status !== 504; // a proxy in front of a server that is away
  } catch {
    return false;
  }
}

// Sending a form again would abandon the answer to the first.
function submitOnce() {
  // The second half of a double click can land on the next page, on a button that nobody has read.
  document.addEventListener("click", (event) => {
    if (event.detail > 1 && event.target.matches("button:not([data-turn])")) event.preventDefault();
  });
  let sent = null;
  let cleared = false;
  document.addEventListener("submit", async (event) => {
    const { target: form, submitter } = event;
    if (cleared || event.defaultPrevented || form.method !== "post" || submitter?.matches("[data-turn]")) return;
    const decides = one("#away") && form.closest("main");
    if (sent || decides) event.preventDefault();
    if (sent) return;
    sent = submitter;
    sent?.setAttribute("aria-busy", "true");
    if (!decides) return;
    one("#away").hidden = true;
    if (await serverIsThere()) {
      cleared = true;
      form.requestSubmit(submitter);
      cleared = false;
    } else {
      one("#away").hidden = false;
      reset();
    }
  });
  const reset = () => {
    sent?.removeAttribute("aria-busy");
    sent = null;
  };
  addEventListener("pageshow", reset);
  window.navigation?.addEventListener("navigateerror", reset);
}

// Only the keys that would do something on this page are named.
function showHints() {
  for (const hint of all("[data-hint]")) {
    const key = hint.dataset.hint;
    hint.hidden = !all(key === "j" ? "[data-row]" : `[data-key="${key}"]`).some((target) => target.checkVisibility());
  }
}

// A key follows a link, but only focuses a button: no stray key decides anything.
function listenForKeys() {
  one(".keys")?.removeAttribute("hidden");
  showHints();
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target.matches("input:not([type=checkbox]), select")) {
      if (event.key === "Escape") event.target.blur();
      return;
    }
    if (event.key === "j" || event.key === "k") {
      const rows = all("[data-row]").filter((row) => row.checkVisibility());
      const at = rows.findIndex((row) => row === document.activeElement);
      rows[event.key === "j" ? at + 1 : Math.max(at - 1, 0)]?.focus();
      return;
    }
    const selector = `[data-key="${CSS.escape(event.key)}"]`;
    const target = event.target.closest("li")?.querySelector(selector) ?? one(`:not(li form) > ${selector}`);
    if (!target) return;
    event.preventDefault();
    if (target.matches("a")) target.click();
    else target.focus();
  });
}

for (const time of all("time")) time.title = new Date(time.dateTime).toLocaleString();
if (one("#inbox[data-live]")) watchInbox(one("#inbox"));
if (one("#inbox")) watchPicks();
one("#close-away")?.addEventListener("click", () => (one("#away").hidden = true));
// A picture that cannot be drawn says so, in place of a broken frame.
for (const picture of all(".pictures img")) {
  const replace = () => picture.replaceWith(Object.assign(document.createElement("i"), { className: "quiet", textContent: "no preview" }));
  if (picture.complete && picture.currentSrc && !picture.naturalWidth) replace();
  picture.addEventListener("error", replace);
}
submitOnce();
listenForKeys();
resumeSession().catch(() => {}); // without storage or a server, the sign-in form stays

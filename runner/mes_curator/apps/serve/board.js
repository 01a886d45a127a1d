// Keeps the board current, and says so when it cannot. The server draws everything.
const EVERY = 5000, TIMEOUT = 8000;
const gone = document.getElementById("gone");
let answeredAt = Date.now();

async function refresh() {
  try {
    // A proxy whose sign-in has run out answers with a redirect, or with a page of its own.
    const response = await fetch(location.href, { redirect: "manual", signal: AbortSignal.timeout(TIMEOUT) });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (response.ok && page.getElementById("live")) show(page);
    else warn("The server is gone, or wants you to sign in again. Reload this page to see which.");
  } catch {
    warn("The server is gone: it does not answer. This page keeps trying.");
  }
  setTimeout(refresh, EVERY);
}

function show(page) {
  const focused = document.activeElement.id;
  const lines = document.getElementById("lines"), newLines = page.getElementById("lines");
  if (lines.innerHTML !== newLines.innerHTML) lines.replaceWith(newLines);
  document.getElementById("live").replaceWith(page.getElementById("live"));
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  answeredAt = Date.now();
  gone.hidden = true;
  document.body.classList.remove("is-gone");
}

function warn(cause) {
  const known = document.getElementById("live").dataset.age;
  const seconds = Number(known) + (Date.now() - answeredAt) / 1000;
  const age = seconds < 120 ? `${Math.round(seconds)} s` : `${Math.round(seconds / 60)} min`;
  gone.textContent = `${cause} The data below is stale${known ? `: it is ${age} old` : ""}.`;
  gone.hidden = false;
  document.body.classList.add("is-gone");
}

setTimeout(refresh, EVERY);

// Keeps the board current, and says so when it cannot. The server draws everything.
// It asks for news EVERY so often, and gets the page anyway after REDRAW, since the data ages.
const EVERY = 1000, REDRAW = 5000, TIMEOUT = 8000;
const GONE = "The server is gone: it does not answer. This page keeps trying.";
const SIGNED_OUT = "Your sign-in seems to have expired. Reload this page to sign in again.";
const gone = document.getElementById("gone"), live = document.getElementById("live");
let answeredAt = Date.now();

async function refresh() {
  try {
    const headers = gone.hidden && Date.now() - answeredAt < REDRAW ? { "If-None-Match": live.dataset.version } : {};
    const response = await fetch(live.dataset.source, { headers, redirect: "manual", signal: AbortSignal.timeout(TIMEOUT) });
    if (response.status !== 304) await take(response);
  } catch {
    warn(GONE);
  }
  setTimeout(refresh, gone.hidden ? EVERY : REDRAW);
}

async function take(response) {
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  // A proxy whose sign-in has expired redirects, refuses, or answers with a page of its own.
  const wantsSignIn = response.ok || response.type === "opaqueredirect" || [401, 403].includes(response.status);
  if (response.ok && page.querySelector("#live[data-source]")) show(page);
  else warn(page.getElementById("refusal")?.textContent ?? (wantsSignIn ? SIGNED_OUT : GONE));
}

function show(page) {
  const address = live.dataset.address;
  update(document.body, page.body);
  document.title = page.title;
  // The area has a new name, and a reload has to find it.
  if (live.dataset.address !== address) history.replaceState(null, "", live.dataset.address);
  answeredAt = Date.now();
}

// Changes only what differs, which keeps the selection, the focus and what was typed.
function update(node, fresh) {
  if (node.isEqualNode(fresh)) return;
  if (node instanceof Text) return updateText(node, fresh.data);
  for (const name of node.getAttributeNames()) if (!fresh.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  const rest = [...node.childNodes];
  for (const child of [...fresh.childNodes]) {
    const candidates = child instanceof Text ? rest.slice(0, 1) : rest;
    const place = candidates.findIndex((each) => identity(each) === identity(child));
    if (place < 0) {
      node.insertBefore(child, rest[0] ?? null);
    } else {
      for (const skipped of rest.splice(0, place)) skipped.remove();
      update(rest.shift(), child);
    }
  }
  for (const left of rest) left.remove();
}

function identity(node) {
  return node.id || `${node.nodeName} ${node.nodeName === "OPTION" ? node.value : node.classList}`;
}

function updateText(node, text) {
  const old = node.data, most = Math.min(old.length, text.length);
  let head = 0, tail = 0;
  while (head < most && old[head] === text[head]) head++;
  while (head + tail < most && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
  node.replaceData(head, old.length - head - tail, text.slice(head, text.length - tail));
}

function warn(cause) {
  const known = live.dataset.age;
  const seconds = Number(known) + (Date.now() - answeredAt) / 1000;
  const age = seconds < 120 ? `${Math.round(seconds)} s` : `${Math.round(seconds / 60)} min`;
  gone.textContent = `${cause} The data below is stale${known ? `: it is ${age} old` : ""}.`;
  gone.hidden = false;
  document.body.classList.add("is-gone");
}

setTimeout(refresh, EVERY);

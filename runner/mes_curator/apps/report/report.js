// Shows the view of one line or of all, and draws its charts. The address keeps the choice.
const HOUR = 3600e3;
const chooser = document.getElementById("line"), showAll = document.getElementById("show-all");
const view = document.getElementById("view");
const views = { "": view.innerHTML };
for (const template of document.querySelectorAll("template")) views[template.dataset.line] = template.innerHTML;
// The times that the timeline shows. They outlast the choice of a line.
let inView;

function show() {
  const line = Object.hasOwn(views, location.hash.slice(6)) ? location.hash.slice(6) : "";
  const opened = [...view.querySelectorAll("details[open]")].map((details) => details.id);
  const returnToPlace = keepPlace();
  chooser.value = line;
  showAll.hidden = !line;
  view.querySelectorAll(".js-plotly-plot").forEach(Plotly.purge);
  view.innerHTML = views[line];
  for (const id of opened) document.getElementById(id)?.setAttribute("open", "");
  for (const chart of view.querySelectorAll(".chart")) draw(chart, structuredClone(figures[line][chart.id]));
  listEvents();
  returnToPlace();
}

// Parts differ in height from line to line. The one that is most in sight stays where it is.
function keepPlace() {
  if (view.getBoundingClientRect().top > 0) return () => {};
  const boxes = () => [...document.querySelectorAll("[data-part]")].map((part) => part.getBoundingClientRect());
  const before = boxes(), middle = innerHeight / 2;
  const sight = before.map(({ top, bottom, height }) => {
    const share = (Math.min(bottom, innerHeight) - Math.max(top, 0)) / Math.min(height, innerHeight);
    return share - Math.max(top - middle, middle - bottom, 0) / innerHeight;
  });
  const part = sight.indexOf(Math.max(...sight));
  return () => {
    const { top, height } = boxes()[part];
    const y = scrollY + top - Math.max(before[part].top, Math.min(0, middle - height));
    document.body.style.minHeight = `${y + innerHeight}px`;
    scrollTo(0, y);
  };
}

function choose(line) {
  // From one line to another is no step in the history, so that Back returns to all of them.
  if (line && location.hash.startsWith("#line-")) location.replace(`#line-${line}`);
  else location.hash = line ? `line-${line}` : "all";
}

function draw(chart, { data, layout }) {
  chart.style.height = `${layout.height}px`;
  // Plotly would take a swipe for a drag, and the page would not scroll. A tap still arrives, as a click.
  chart.addEventListener("touchstart", (event) => event.stopPropagation(), { capture: true, passive: true });
  if (chart.id === "timeline") layout.xaxis.range = (inView ??= firstWindow(chart, layout.meta.extent)).map(asTime);
  Plotly.newPlot(chart, data, layout, { responsive: true, displayModeBar: false, showTips: false });
  if (chart.id === "timeline") {
    return chart.on("plotly_relayout", () => {
      inView = chart.layout.xaxis.range.map(asNumber);
      const day = document.getElementById("day");
      if (String(day.value.split("/").map(asNumber)) !== String(inView)) day.value = "";
      listEvents();
    });
  }
  // Left to itself, a legend changes its own chart alone. The wait lets a double-click end on this chart.
  chart.on("plotly_legendclick", ({ curveNumber }) => {
    setTimeout(choose, 350, data[curveNumber].meta);
    return false;
  });
  chart.on("plotly_legenddoubleclick", () => false);
}

// Plotly reads a time with no zone as it stands, so these are all taken for UTC.
const asNumber = (time) => Date.parse(`${time.replace(" ", "T").replace(/T\d\d$/, "$&:00")}${time.length > 10 ? "Z" : ""}`);
const asTime = (number) => new Date(number).toISOString().slice(0, -1);

// On a phone, days would make each stop thinner than a pixel.
function firstWindow(chart, extent) {
  const [first, last] = extent.map(asNumber);
  return [chart.clientWidth < 600 ? Math.max(first, last - 4 * HOUR) : first, last];
}

function moveTimeline({ pan = 0, zoom = 1 }) {
  const [first, last] = figures[""].timeline.layout.meta.extent.map(asNumber), [from, to] = inView;
  const width = Math.min(Math.max((to - from) * zoom, HOUR / 4), last - first);
  const end = Math.min(Math.max(to + pan * width, first + width), last);
  showTimes([end - width, end].map(asTime));
}

const showTimes = (range) => Plotly.relayout("timeline", { "xaxis.range": range });

// Only while the table is open, since there can be thousands.
function listEvents() {
  const body = view.querySelector("#timeline-table[open] tbody");
  if (!body) return;
  const rows = new DocumentFragment();
  for (const [line, start, width, ...cells] of events) {
    if (chooser.value && line !== chooser.value) continue;
    if (asNumber(start) >= inView[1] || asNumber(start) + width <= inView[0]) continue;
    const row = rows.appendChild(document.createElement("tr"));
    for (const cell of cells) row.insertCell().textContent = cell;
  }
  body.replaceChildren(rows);
}

chooser.addEventListener("change", () => choose(chooser.value));
showAll.addEventListener("click", () => {
  choose("");
  chooser.focus({ preventScroll: true });
});
view.addEventListener("click", ({ target }) => target.matches(".moves button") && moveTimeline(target.dataset));
view.addEventListener("change", ({ target }) => target.value && showTimes(target.value.split("/")));
view.addEventListener("toggle", ({ target }) => target.id === "timeline-table" && listEvents(), true);
history.scrollRestoration = "manual";
addEventListener("hashchange", show);
show();

// Shows the view of one line or of all, and draws its charts. The address keeps the choice.
const HOUR = 3600e3;
const chooser = document.getElementById("line"), showAll = document.getElementById("show-all");
const view = document.getElementById("view");
const views = { "": view.innerHTML };
for (const template of document.querySelectorAll("template")) views[template.dataset.line] = template.innerHTML;

function show() {
  const line = Object.hasOwn(views, location.hash.slice(6)) ? location.hash.slice(6) : "";
  const opened = [...view.querySelectorAll("details[open]")].map((details) => details.id);
  chooser.value = line;
  showAll.hidden = !line;
  view.querySelectorAll(".js-plotly-plot").forEach(Plotly.purge);
  view.innerHTML = views[line];
  for (const id of opened) document.getElementById(id)?.setAttribute("open", "");
  for (const chart of view.querySelectorAll(".chart")) draw(chart, structuredClone(figures[line][chart.id]));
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
  if (chart.id === "timeline") layout.xaxis.range = firstWindow(chart, layout.meta);
  Plotly.newPlot(chart, data, layout, { responsive: true, displayModeBar: false, showTips: false });
  if (chart.id === "timeline") return;
  // Left to itself, a legend changes its own chart alone. The wait lets a double-click end on this chart.
  chart.on("plotly_legendclick", ({ curveNumber }) => {
    setTimeout(choose, 350, data[curveNumber].meta);
    return false;
  });
  chart.on("plotly_legenddoubleclick", () => false);
}

// Plotly reads a time with no zone as it stands, so these are all taken for UTC.
const asNumber = (time) => Date.parse(`${String(time).replace(" ", "T")}${String(time).length > 10 ? "Z" : ""}`);
const asTime = (number) => new Date(number).toISOString().slice(0, -1);

// On a phone, days would make each stop thinner than a pixel.
function firstWindow(chart, { first, last }) {
  const start = chart.clientWidth < 600 ? Math.max(asNumber(first), asNumber(last) - 4 * HOUR) : asNumber(first);
  return [asTime(start), last];
}

function moveTimeline({ pan = 0, zoom = 1 }) {
  const chart = document.getElementById("timeline");
  const [first, last] = [chart.layout.meta.first, chart.layout.meta.last].map(asNumber);
  const [from, to] = chart.layout.xaxis.range.map((time) => asNumber(/ \d\d$/.test(time) ? `${time}:00` : time));
  const width = Math.min(Math.max((to - from) * zoom, HOUR / 4), last - first);
  const end = Math.min(Math.max(to + pan * width, first + width), last);
  Plotly.relayout(chart, { "xaxis.range": [asTime(end - width), asTime(end)] });
}

chooser.addEventListener("change", () => choose(chooser.value));
showAll.addEventListener("click", () => {
  choose("");
  chooser.focus();
});
view.addEventListener("click", ({ target }) => target.matches(".moves button") && moveTimeline(target.dataset));
addEventListener("hashchange", show);
show();

// What the three kinds of page share. Text from a run reaches the page through textContent only.
const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const PALETTE = ["blue", "red", "green", "purple", "orange", "grey"];
const DASHES = [[], [7, 4], [2, 3], [9, 3, 2, 3]];
const FONT = getComputedStyle(document.body).fontFamily;
const POINTS_PER_NINE = 20;

const digits = (value) => Number(value.toPrecision(3)).toLocaleString("en-US", {maximumFractionDigits: 6});
const scaled = (value, base, units) => {
  const power = Math.min(units.length - 1, Math.max(0, Math.floor(Math.log(value) / Math.log(base) + 1e-9)));
  return digits(value / base ** power) + units[power];
};
const show = {
  millis: (ms) => (ms >= 1000 ? digits(ms / 1000) + " s" : digits(ms) + " ms"),
  count: (count) => scaled(count, 1000, ["", "k", "M", "G"]),
  rate: (rate) => show.count(rate) + "/s",
  bytes: (bytes) => scaled(bytes, 1024, [" B", " KiB", " MiB", " GiB", " TiB"]),
  share: (share) => digits(share * 100) + "%",
  seconds: (seconds) => Number(seconds.toFixed(2)).toLocaleString("en-US") + " s",
  nines: (nines) => "p" + Number((100 - 100 / 10 ** nines).toFixed(Math.max(0, Math.ceil(nines) - 1))),
};

function element(parent, tag, className = "", text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), {className, textContent: text}));
}

// A canvas cannot read a style sheet's variables, so the browser resolves them on an element.
function colour(name) {
  const probe = element(document.body, "i");
  probe.style.color = `var(--${name})`;
  const resolved = getComputedStyle(probe).color;
  probe.remove();
  return resolved;
}

// The n-th of several lines, told apart by both colour and dash.
const nth = (n) => ({colour: PALETTE[n % PALETTE.length], dash: DASHES[n % DASHES.length]});
const hasValues = (line) => line.values.some((value) => value !== null);

function logRange(min, max) {
  if (min === null) return [0.1, 10];
  const low = 10 ** Math.floor(Math.log10(min));
  return [low, Math.max(10 * low, max * (max / low) ** 0.12)];
}

function logSplits(plot, axis, min, max) {
  const decades = Math.log10(max / min);
  const room = plot.bbox.height / uPlot.pxRatio / decades;
  const splits = [];
  for (let power = Math.floor(Math.log10(min)); 10 ** power <= max; power += room < 18 ? 2 : 1) {
    splits.push(...(room > 70 ? [1, 2, 5] : [1]).map((step) => step * 10 ** power));
  }
  return splits.filter((split) => split >= min * 0.999 && split <= max);
}

function axis(format, more) {
  return {
    stroke: colour("muted"),
    font: `11px ${FONT}`,
    grid: {stroke: colour("grid"), width: 1},
    ticks: {show: false},
    filter: (plot, splits) => splits,
    values: (plot, splits) => splits.map(format),
    ...more,
  };
}

function series(line, format) {
  const stroke = colour(line.colour);
  return {
    label: line.label,
    stroke,
    width: line.width ?? 1.6,
    dash: (line.dash ?? []).map((length) => length * uPlot.pxRatio),
    value: (plot, value) => (value === null ? "" : format(value)),
    // A value with no neighbour has no line to show it.
    points: {
      show: Boolean(line.points),
      size: line.points ? 7 : 3.5,
      fill: stroke,
      filter: line.points ? null : (plot, index) => lonely(plot.data[index]),
    },
    ...line.options,
  };
}

function lonely(values) {
  const indexes = values.flatMap((v, i) => (v !== null && values[i - 1] == null && values[i + 1] == null ? [i] : []));
  return indexes.length ? indexes : null;
}

const plots = new Set();

// spec: {id, title, x, xFormat, lines: [{label, values, colour, dash}], format, log, height, ...}
function chart(parent, spec) {
  const box = element(parent, "div", "chart");
  box.id = spec.id;
  const header = element(box, "header");
  element(header, "h3", "", spec.title);
  const lines = spec.lines.filter(hasValues);
  const values = lines.map((line) => spec.x.map((x, i) => (spec.log && !line.values[i] ? null : line.values[i] ?? null)));
  const linearRange = (plot, min, max) => [0, Math.max(spec.atLeast ?? 0, (max ?? 0) * 1.1) || 1];
  const options = {
    width: box.clientWidth,
    height: spec.height,
    padding: [spec.top ?? 8, 22, 0, 0],
    scales: {
      x: {time: false, ...spec.xScale},
      y: spec.log ? {distr: 3, range: (plot, min, max) => spec.yRange ?? logRange(min, max)} : {range: linearRange},
    },
    axes: [
      axis(spec.xFormat, {size: 24, space: 64, ...spec.xAxis}),
      axis(spec.format, {size: 62, space: 24, ...(spec.log && {splits: logSplits}), ...spec.yAxis}),
    ],
    series: [
      {value: (plot, x) => (x === null ? "" : spec.xFormat(x))},
      ...lines.map((line) => series(line, spec.format)),
    ],
    legend: {
      show: !spec.noLegend,
      mount: (plot, legend) => header.append(legend),
      markers: {dash: (plot, index) => (lines[index - 1]?.dash?.length ? "dotted" : "solid")},
    },
    cursor: {y: false, drag: {x: false}, ...spec.cursor},
    hooks: spec.hooks ?? {},
  };
  const plot = new uPlot(options, [spec.x, ...values], box);
  plots.add(plot);
  return Object.assign(plot, {box, header});
}

function percentileChart(parent, id, title, lines) {
  const points = Math.max(POINTS_PER_NINE + 1, ...lines.map((line) => line.values.length));
  const x = Array.from({length: points}, (unused, i) => i / POINTS_PER_NINE);
  return chart(parent, {
    id, title, x, lines, log: true, height: 260, format: show.millis,
    xFormat: show.nines, xAxis: {incrs: [1, 2], space: 52}, cursor: {drag: {x: true}},
  });
}

// Draws the page's charts, and again whenever the colours or the chosen operation change.
function present(draw) {
  const redraw = () => {
    const top = scrollY;
    plots.forEach((plot) => (plot.destroy(), plot.box.remove()));
    plots.clear();
    draw(Number(byId("operation")?.value ?? 0));
    scrollTo(scrollX, top);
  };
  const dark = matchMedia("(prefers-color-scheme: dark)");
  dark.addEventListener("change", redraw);
  byId("operation")?.addEventListener("change", redraw);
  byId("theme").addEventListener("click", () => {
    const root = document.documentElement.style;
    const isDark = root.colorScheme ? root.colorScheme === "dark" : dark.matches;
    root.colorScheme = isDark ? "light" : "dark";
    redraw();
  });
  addEventListener("resize", () =>
    plots.forEach((plot) => plot.setSize({width: plot.box.clientWidth, height: plot.height})));
  redraw();
}

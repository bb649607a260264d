const HEAT_ROWS_PER_DECADE = 10;
const times = data.edges.slice(1).map((end, i) => (data.edges[i] + end) / 2);
const wholeRun = [0, data.edges.at(-1)];
const latencyName = data.closedLoop ? "Service time" : "Latency";
let range = wholeRun;
let timelines = [];

function zoom(from, to) {
  range = [Math.max(wholeRun[0], from), Math.min(wholeRun[1], to)];
  timelines.forEach((plot) => plot.setScale("x", {min: range[0], max: range[1]}));
  byId("whole-run").disabled = range[0] === wholeRun[0] && range[1] === wholeRun[1];
}

function zoomToSelection(plot) {
  const {left, width} = plot.select;
  plot.setSelect({width: 0, height: 0}, false);
  if (width > 4) zoom(plot.posToVal(left, "x"), plot.posToVal(left + width, "x"));
}

// Runs a drawing that is cut off at the plot's sides.
function clipped(plot, draw) {
  const {ctx, bbox} = plot;
  ctx.save();
  ctx.beginPath();
  ctx.rect(bbox.left, 0, bbox.width, bbox.top + bbox.height);
  ctx.clip();
  draw(ctx, (seconds) => plot.valToPos(seconds, "x", true), (value) => plot.valToPos(value, "y", true));
  ctx.restore();
}

function faultBands(labelled) {
  const [active, recovery, ink] = ["fault", "recovery", "ink"].map(colour);
  return (plot) => clipped(plot, (ctx, x) => {
    const top = labelled ? 0 : plot.bbox.top;
    const height = plot.bbox.top + plot.bbox.height - top;
    let labelledUntil = -Infinity;
    ctx.font = `600 ${11 * uPlot.pxRatio}px ${FONT}`;
    ctx.textAlign = "left";
    ctx.textBaseline = "top";
    for (const fault of data.faults) {
      ctx.fillStyle = active;
      ctx.fillRect(x(fault.start), top, Math.max(2 * uPlot.pxRatio, x(fault.end) - x(fault.start)), height);
      ctx.fillStyle = recovery;
      ctx.fillRect(x(fault.end), top, x(fault.recovered) - x(fault.end), height);
      const left = Math.max(x(fault.start), plot.bbox.left) + 4 * uPlot.pxRatio;
      if (labelled && x(fault.recovered) > plot.bbox.left && left > labelledUntil) {
        ctx.fillStyle = ink;
        ctx.fillText(fault.label, left, 3 * uPlot.pxRatio);
        labelledUntil = left + ctx.measureText(fault.label).width + 4 * uPlot.pxRatio;
      }
    }
  });
}

// Numbers the spikes as the list beside the chart does. Where marks would collide, the higher wins.
function spikeMarks() {
  const [ink, paper] = ["ink", "card"].map(colour);
  const highestFirst = data.spikes.map((spike, i) => ({...spike, number: i + 1})).sort((a, b) => b.peak - a.peak);
  return (plot) => clipped(plot, (ctx, x, y) => {
    const radius = 8 * uPlot.pxRatio;
    const placed = [];
    ctx.font = `700 ${10 * uPlot.pxRatio}px ${FONT}`;
    ctx.textAlign = "center";
    ctx.textBaseline = "middle";
    for (const spike of highestFirst) {
      const at = [x(spike.at), y(spike.peak) - 1.3 * radius];
      if (placed.some((other) => Math.hypot(other[0] - at[0], other[1] - at[1]) < 2 * radius)) continue;
      placed.push(at);
      ctx.fillStyle = ink;
      ctx.beginPath();
      ctx.arc(...at, radius, 0, 2 * Math.PI);
      ctx.fill();
      ctx.fillStyle = paper;
      ctx.fillText(spike.number, at[0], at[1] + 0.5 * uPlot.pxRatio);
    }
  });
}

function timeline(spec) {
  if (!spec.lines.some(hasValues)) return null;
  const plot = chart(byId("timelines"), {
    x: times,
    xFormat: show.seconds,
    height: 104,
    xScale: {range: () => range},
    cursor: {
      drag: {x: true, setScale: false},
      sync: {key: "time", filters: {pub: (type) => type === "mousemove" || type === "mouseleave"}},
      bind: {dblclick: () => () => zoom(...wholeRun)},
    },
    hooks: {drawClear: [faultBands(spec.id === "latency")], draw: spec.draw ?? [], setSelect: [zoomToSelection]},
    ...spec,
  });
  timelines.push(plot);
  return plot;
}

const rowMillis = (row) => 10 ** (row / HEAT_ROWS_PER_DECADE - 6);

function heatMap(operation) {
  const [low, mid, high] = ["heat-low", "heat-mid", "heat-high"].map(colour);
  const mix = (from, to, share) => `color-mix(in oklab, ${from}, ${to} ${share * 100}%)`;
  const shades = Array.from({length: 10}, (unused, level) =>
    level <= 5 ? mix(low, mid, Math.max(0, level - 1) / 4) : mix(mid, high, (level - 5) / 4));
  const cells = (plot) => clipped(plot, (ctx, x, y) => {
    const paths = shades.map(() => new Path2D());
    operation.heat.forEach((column, step) => {
      if (data.edges[step + 1] < range[0] || data.edges[step] > range[1]) return;
      const left = Math.round(x(data.edges[step]));
      const width = Math.max(1, Math.round(x(data.edges[step + 1])) - left);
      for (let i = 0; i < column.length; i++) {
        const row = operation.heatFrom[step] + i;
        const top = Math.round(y(rowMillis(row + 1)));
        if (column[i] !== "0") paths[column[i]].rect(left, top, width, Math.round(y(rowMillis(row))) - top);
      }
    });
    paths.forEach((path, level) => ((ctx.fillStyle = shades[level]), ctx.fill(path)));
  });
  // These two lines are not drawn: they give the axis its range.
  const edge = (rows) => ({
    colour: "grey",
    options: {paths: () => null, points: {show: false}},
    values: operation.heat.map((column, step) => (column ? rowMillis(operation.heatFrom[step] + rows(column)) : null)),
  });
  const plot = timeline({
    id: "heat", title: `${latencyName} heat map`, height: 160, log: true, format: show.millis, noLegend: true,
    lines: [edge(() => 0), edge((column) => column.length)], draw: [cells],
  });
  if (!plot) return;
  const scale = element(plot.header, "span", "scale", "share of operations: 0.01%");
  element(scale, "i");
  scale.append("100%");
}

function loadTimelines(operation, all) {
  timeline({
    id: "latency", title: latencyName, height: 250, top: 22, log: true, format: show.millis,
    draw: all ? [spikeMarks()] : [],
    lines: [
      {label: "max", values: operation.max, colour: "grey", width: 1},
      {label: "p99", values: operation.p99, colour: "red"},
      {label: "p95", values: operation.p95, colour: "green", dash: [4, 2], width: 1.3},
      {label: "p50", values: operation.p50, colour: "blue"},
    ],
  });
  timeline({
    id: "rate", title: "Rate", height: 124, format: show.rate,
    lines: [
      {label: "achieved", values: operation.ok, colour: "blue"},
      {label: "asked", values: all ? data.asked : [], colour: "ink", dash: [4, 4], width: 1},
    ],
  });
  const steps = uPlot.paths.stepped({align: 1});
  timeline({
    id: "errors", title: all ? "Errors" : "Errors of all operations", format: show.count, x: data.edges, atLeast: 4,
    lines: data.errors.map((kind, i) => ({
      label: kind.kind, values: [...kind.counts, 0], ...nth(i), colour: PALETTE[(i + 1) % PALETTE.length],
      options: {paths: steps},
    })),
  });
  heatMap(operation);
}

function machineTimelines() {
  const server = data.server;
  const line = (label, values, n = 0) => ({label, values, ...nth(n)});
  timeline({
    id: "cpu", title: "Server CPU", x: server.times, format: show.share, atLeast: 1,
    lines: [line("of one core", server.cpu)],
  });
  timeline({
    id: "memory", title: "Server memory", x: server.times, format: show.bytes,
    yAxis: {incrs: Array.from({length: 45}, (unused, power) => 2 ** power)},
    lines: [line("used", server.memory), line("resident", server.resident, 1)],
  });
  timeline({
    id: "evictions", title: "Keys removed", x: server.times, format: show.rate, atLeast: 4,
    lines: [line("evicted", server.evictions), line("expired", server.expirations, 1)],
  });
  timeline({id: "hits", title: "Hit ratio", x: server.times, format: show.share, lines: [line("hits", server.hits)]});
  timeline({
    id: "lag", title: "Generator's own delay", format: show.millis, atLeast: 1,
    lines: [line("worst lag", data.lag), line("longest pause", data.pause, 1)],
  });
  timeline({
    id: "busy", title: "Generator's busiest thread", format: show.share, atLeast: 1,
    lines: [line("busy", data.busy)],
  });
}

function percentilePlots(operation) {
  percentileChart(byId("against-service"), "percentiles",
    data.closedLoop ? "Service time only" : "Latency against service time", [
      {label: "latency", values: data.closedLoop ? [] : operation.latency, ...nth(0)},
      {label: "service time", values: operation.service, ...nth(data.closedLoop ? 0 : 1)},
    ]);
  if (!byId("against-faults")) return;
  percentileChart(byId("against-faults"), "periods", "Steady against faulty periods", [
    {label: "steady", values: operation.steady, ...nth(0)},
    {label: "in faults", values: operation.faulty, ...nth(1), colour: "purple"},
  ]);
}

present((index) => {
  if (!byId("timelines")) return;
  timelines = [];
  loadTimelines(data.operations[index], index === 0);
  machineTimelines();
  percentilePlots(data.operations[index]);
});

byId("whole-run")?.addEventListener("click", () => zoom(...wholeRun));
byId("period")?.addEventListener("change", (event) =>
  document.querySelectorAll("[data-period]").forEach((table) => (table.hidden = table.dataset.period !== event.target.value)));
document.querySelectorAll(".spike").forEach((spike) =>
  spike.addEventListener("click", () => {
    const [from, to] = [Number(spike.dataset.from), Number(spike.dataset.to)];
    const margin = Math.max(to - from, 6 * data.edges[1]);
    zoom(from - margin, to + margin);
    byId("latency").scrollIntoView({block: "nearest"});
  }));

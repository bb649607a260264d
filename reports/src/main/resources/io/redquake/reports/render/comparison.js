const micros = (value) => show.millis(value / 1000);
const latencyName = data.closedLoop ? "Service time" : "Latency";
const BY_STEP = [
  {id: "throughput", title: "Throughput", format: show.rate},
  {id: "serverCpuPerOperation", title: "Server CPU per operation", format: (value) => digits(value) + " µs"},
  {id: "p50", title: `${latencyName} p50`, format: micros},
  {id: "p99", title: `${latencyName} p99`, format: micros},
];

present((index) => {
  if (!byId("overall")) return;
  document.querySelectorAll("[data-operation]").forEach((table) => (table.hidden = Number(table.dataset.operation) !== index));
  const overlay = (field, more) =>
    data.sides.map((side, n) => ({label: side.name, values: side.operations[index][field], ...nth(n), ...more}));
  percentileChart(byId("overall"), "percentiles", `${latencyName} by percentile`, overlay("latency"));

  byId("steps").replaceChildren();
  const drawn = BY_STEP.map((spec) => ({...spec, lines: overlay(spec.id, {points: true})})).filter((spec) => spec.lines.some(hasValues));
  // All cards first, so that each chart is made at its final width.
  const cards = drawn.map(() => element(byId("steps"), "div", "card"));
  drawn.forEach((spec, i) => {
    const steps = Math.max(...spec.lines.map((line) => line.values.length));
    chart(cards[i], {
      ...spec, title: `${spec.title}, by ${data.step}`, height: 190,
      x: Array.from({length: steps}, (unused, step) => step + 1),
      xFormat: String, xScale: {range: [0.5, steps + 0.5]}, xAxis: {incrs: [1, 2, 5, 10, 20, 50, 100], space: 28},
    });
  });
});

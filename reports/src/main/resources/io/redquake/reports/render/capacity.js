function capacityMark() {
  const ink = colour("ink");
  return ({ctx, bbox, valToPos}) => {
    if (data.capacity === null) return;
    const x = valToPos(data.capacity, "x", true);
    ctx.save();
    ctx.fillStyle = ink;
    ctx.fillRect(x, bbox.top, uPlot.pxRatio, bbox.height);
    ctx.font = `600 ${11 * uPlot.pxRatio}px ${FONT}`;
    ctx.textAlign = "right";
    ctx.textBaseline = "top";
    ctx.fillText("highest kept", x - 5 * uPlot.pxRatio, bbox.top);
    ctx.restore();
  };
}

present(() => {
  const shared = {
    x: data.throughput, xFormat: show.rate, hooks: {draw: [capacityMark()]},
    xScale: {range: [0, 1.04 * Math.max(1, ...data.throughput)]},
  };
  const line = (label, values, n) => ({label, values, points: true, ...nth(n)});
  const limits = data.limits.map((limit) =>
    ({label: limit.label, values: data.throughput.map(() => limit.millis), colour: "grey", dash: [3, 3], width: 1}));
  chart(byId("curves"), {
    ...shared, id: "latency", title: "Latency", height: 320, log: true, format: show.millis,
    lines: [line("p50", data.p50, 0), line("p99", data.p99, 1), line("p99.9", data.p999, 2), ...limits],
  });
  chart(byId("curves"), {
    ...shared, id: "busy", title: "Who was busy", height: 160, format: show.share, atLeast: 1,
    lines: [line("server, of one core", data.server, 0), line("generator's busiest thread", data.generator, 1)],
  });
});

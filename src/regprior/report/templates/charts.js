// Draws the charts of chart.py as SVG. Text enters the page only as text nodes.
"use strict";

const DASHES = { dashed: "7 4", dotted: "2 3" };
const LETTER_WIDTH = 7.2;

function fill(node, attributes = {}, ...children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat(3)) node.append(child);
  return node;
}
const html = (tag, ...rest) => fill(document.createElement(tag), ...rest);
const svg = (tag, ...rest) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), ...rest);
const digits = (value, count = 3) =>
  value.toLocaleString("en", {
    maximumSignificantDigits: count,
    notation: value && Math.abs(Math.log10(Math.abs(value)) - 1.5) > 5.5 ? "scientific" : "standard",
  }).replace("-", "−");

// Text cut to `room` pixels, and whole on hover.
function label(text, x, y, anchor, room = Infinity, attributes = {}) {
  const letters = [...text], most = Math.floor(room / LETTER_WIDTH);
  const content = letters.length > most ? [letters.slice(0, most - 1).join("") + "…", svg("title", {}, text)] : text;
  return svg("text", { x, y, "text-anchor": anchor, ...attributes }, content);
}

function stroke(d, colour, kind, attributes = {}) {
  const dashes = DASHES[kind] ?? "none";
  return svg("path", { d, fill: "none", stroke: colour, "stroke-width": 2, "stroke-dasharray": dashes, ...attributes });
}

const keyEntry = (text, ...shapes) => html("span", {}, svg("svg", { width: 24, height: 12 }, shapes), text);

// Round tick values that cover the finite `values`.
function ticksFor(values, count, log) {
  const finite = values.filter(Number.isFinite);
  let low = Math.min(...finite), high = Math.max(...finite);
  if (log) {
    const decades = Math.max(1, Math.ceil(Math.log10(high)));
    return Array.from({ length: decades + 1 }, (_, power) => 10 ** power);
  }
  if (!(high > low)) [low, high] = finite.length ? [low, low + 1] : [0, 1];
  const rough = (high - low) / count, unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 2.5, 5, 10].find((factor) => factor * unit >= rough * 0.999);
  const first = Math.floor(low / step + 1e-9), last = Math.ceil(high / step - 1e-9);
  return Array.from({ length: last - first + 1 }, (_, index) => (first + index) * step);
}

function scale(low, high, start, end, log) {
  const place = log ? Math.log : Number;
  return (value) => start + ((end - start) * (place(value) - place(low))) / (place(high) - place(low));
}

function drawMark({ kind, colour, x: xs, y: ys, names }, x, y) {
  if (kind === "bars") {
    return xs.map((value, i) => [
      svg("rect", { x: Math.min(x(0), x(value)), y: y(ys[i]) - 7, width: Math.abs(x(value) - x(0)), height: 14, rx: 2, fill: colour }),
      label(Math.abs(value) < 5e-4 ? "0" : digits(+value.toPrecision(2)), Math.max(x(0), x(value)) + 5, y(ys[i]), "start"),
    ]);
  }
  if (kind === "points" || kind === "ring") {
    const look = kind === "ring"
      ? { r: 4.5, fill: "#fff", stroke: colour, "stroke-width": 2.5 }
      : { r: xs.length > 100 ? 2 : 3.5, fill: colour };
    const tip = (i) => (names[i] ? svg("title", {}, `${names[i]}: ${digits(xs[i])}, ${digits(ys[i])}`) : []);
    return xs.map((value, i) => svg("circle", { cx: x(value), cy: y(ys[i]), ...look }, tip(i)));
  }
  const drawn = (i) => Number.isFinite(xs[i] + ys[i]);
  const path = xs.map((value, i) => (drawn(i) ? `${drawn(i - 1) ? "L" : "M"}${x(value)} ${y(ys[i])}` : ""));
  return stroke(path.join(""), colour, kind, { opacity: kind === "intervals" ? 0.3 : 1 });
}

function markKey(mark) {
  const lines = !["points", "ring", "bars"].includes(mark.kind);
  const sample = { ...mark, x: lines ? [0, 24] : [12], y: [6, 6], names: [] };
  const swatch = svg("rect", { x: 10, width: 14, height: 12, rx: 2, fill: mark.colour });
  return keyEntry(mark.label, mark.kind === "bars" ? swatch : drawMark(sample, Number, Number));
}

function drawChart(chart, width) {
  const { rows, marks } = chart, bars = marks.some((mark) => mark.kind === "bars");
  const values = (axis) => (chart.shares.includes(axis) ? [0, 1] : marks.flatMap((mark) => mark[axis]));
  const yTicks = rows.length ? rows.map((_, row) => row) : ticksFor(values("y"), 5);
  const yNames = rows.length ? rows : yTicks.map((tick) => digits(tick, 8));
  const room = Math.min(0.55 * width, LETTER_WIDTH * Math.max(...yNames.map((name) => name.length)) + 1);
  const left = room + (rows.length ? 8 : 28), right = width - (bars ? 38 : 22);
  const top = 12, bottom = top + (rows.length ? rows.length * (rows.length > 8 ? 19 : 26) : 250);
  const xTicks = ticksFor([...values("x"), ...(bars ? [0] : [])], right - left > 300 ? 5 : right - left > 160 ? 4 : 2, chart.log_x);
  const x = scale(xTicks[0], xTicks.at(-1), left, right, chart.log_x);
  const y = rows.length ? scale(-0.5, rows.length - 0.5, top, bottom) : scale(yTicks[0], yTicks.at(-1), bottom, top);
  const xName = (tick) => (chart.log_x ? tick.toLocaleString("en", { notation: "compact" }) : digits(tick, 8));
  const rule = (d) => stroke(d, "#e8ebef", "solid", { "stroke-width": 1 });
  return svg("svg", { width, height: bottom + 42, role: "img", "aria-label": chart.title },
    xTicks.map((tick) => [rule(`M${x(tick)} ${top}V${bottom}`), label(xName(tick), x(tick), bottom + 13, "middle")]),
    yTicks.map((tick, i) => label(yNames[i], left - 8, y(tick), "end", room, rows.length ? { class: "name" } : {})),
    rows.length ? [] : yTicks.map((tick) => rule(`M${left} ${y(tick)}H${right}`)),
    label(chart.x_label, (left + right) / 2, bottom + 33, "middle", width),
    label(chart.y_label, -(top + bottom) / 2, 7, "middle", bottom, { transform: "rotate(-90)" }),
    marks.map((mark) => drawMark(mark, x, y)));
}

// Draws now and at every change of width, so that text keeps its size on any screen.
function responsive(draw) {
  let width = innerWidth;
  draw();
  addEventListener("resize", () => {
    if (width !== innerWidth) draw();
    width = innerWidth;
  });
}

function showCharts(charts) {
  document.querySelectorAll("figure").forEach((figure, number) => {
    const chart = charts[number], keys = chart.marks.filter((mark) => mark.label).reverse();
    responsive(() => figure.replaceChildren(
      html("figcaption", {}, chart.title),
      drawChart(chart, figure.clientWidth),
      html("div", { class: "legend" }, keys.map(markKey))));
  });
}

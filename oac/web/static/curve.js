// The error against the number of labels, drawn with its interval.

import { count, percent, shape } from "./dom.js";

const HEIGHT = 270;
const MARGIN = { top: 10, right: 18, bottom: 40, left: 42 };

/** Round values from 0 to at least `most`. */
function ticks(most, smallestStep) {
  const rough = Math.max(most / 5, smallestStep);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  return Array.from(
    { length: Math.max(Math.ceil(most / step), 1) + 1 },
    (_, index) => index * step,
  );
}

export function curve(points, width) {
  const last = points.at(-1);
  const across = ticks(last.labels, 1);
  const up = ticks(Math.max(...points.map(({ high }) => high)), 0.01);
  const [right, floor] = [width - MARGIN.right, HEIGHT - MARGIN.bottom];
  const x = (labels) => MARGIN.left + ((right - MARGIN.left) * labels) / across.at(-1);
  const y = (error) => floor - ((floor - MARGIN.top) * error) / up.at(-1);
  const along = (side) => points.map((point) => `${x(point.labels)},${y(point[side])}`);
  const text = (x, y, anchor, words) => shape("text", { x, y, "text-anchor": anchor }, words);
  const told = ({ error, labels }) => `${percent(error, 1)} at ${count(labels)} labels`;
  return shape(
    "svg",
    {
      viewBox: `0 0 ${width} ${HEIGHT}`,
      role: "img",
      "aria-label": `From ${told(points[0])} to ${told(last)}`,
    },
    ...up.map((error) => shape("line", { x1: MARGIN.left, x2: right, y1: y(error), y2: y(error) })),
    ...up.map((error) => text(MARGIN.left - 8, y(error) + 4, "end", percent(error))),
    ...across.map((labels) => text(x(labels), floor + 18, "middle", count(labels))),
    text((MARGIN.left + right) / 2, HEIGHT - 4, "middle", "labels"),
    shape("polygon", { points: [...along("high"), ...along("low").reverse()].join(" ") }),
    shape("polyline", { points: along("error").join(" ") }),
    shape("circle", { cx: x(last.labels), cy: y(last.error), r: 4 }),
  );
}

import { groupBy, occurrences } from "../../base/group.ts";
import { foldHosts } from "../../inventory/fold.ts";
import { clockOf } from "../layout/text.ts";
import { timeAxis, valueTicks } from "./axis.ts";
import { html, type Markup } from "./markup.ts";
import { isTrend, type Series } from "./model.ts";

const FRAME = { width: 840, height: 240, left: 52, right: 24, top: 12, bottom: 28 };
/** Lines differ by dash as well as by colour, for print and for colour-blind readers. */
const LINE_STYLES = 6;

type Line = Pick<Series, "points"> & { label: string };

const peak = ({ points }: Pick<Series, "points">) =>
  points.reduce((most, { value }) => Math.max(most, value), -Infinity);

/** Merges equal series, which would hide each other. The highest line of each measure comes first. */
function linesOf(series: Series[]): Line[] {
  const valuesOf = ({ points }: Pick<Series, "points">) => points.map(({ value }) => value).join();
  const ofHosts = [...groupBy(series, (own) => `${valuesOf(own)} ${own.host}`).values()].map((equal) => ({
    ...equal[0],
    name: foldHosts(equal.map(({ name }) => name)),
  }));
  const seen = occurrences();
  return [...groupBy(ofHosts, (own) => `${valuesOf(own)} ${own.name}`).values()]
    .map((equal) => ({
      ...equal[0],
      label: `${equal[0].name} on ${equal.length > 1 ? "each of " : ""}${foldHosts(equal.map(({ host }) => host))}`,
    }))
    .sort((a, b) => peak(b) - peak(a))
    .map((line) => ({ ...line, rank: seen(line.name) }))
    .sort((a, b) => a.rank - b.rank);
}

function plot(lines: Line[]): Markup {
  const { width, height, left, right, top, bottom } = FRAME;
  const points = lines.flatMap((line) => line.points);
  const times = points.map(({ at }) => at).sort();
  const time = timeAxis(times[0] ?? "", times.at(-1) ?? "");
  const ticks = valueTicks(
    points.reduce((least, { value }) => Math.min(least, value), 0),
    Math.max(peak({ points }), 0),
  );
  const [low = 0, high = 1] = [ticks[0], ticks.at(-1)];
  const x = (place: number) => (left + place * (width - left - right)).toFixed(1);
  const y = (value: number) => (top + ((high - value) / (high - low)) * (height - top - bottom)).toFixed(1);
  const grid = ticks.map(
    (value) =>
      html`<line x1="${x(0)}" x2="${x(1)}" y1="${y(value)}" y2="${y(value)}"/><text x="${left - 8}" y="${y(value)}" dy="4" text-anchor="end">${value}</text>`,
  );
  const clock = time.ticks.map(
    ({ place, label }) =>
      html`<text x="${x(place)}" y="${height - 6}" text-anchor="middle">${place > 0 ? `+${label}` : clockOf(times[0] ?? "")}</text>`,
  );
  const drawn = lines.map(({ label, points }, pen) => {
    const spots = points.map(({ at, value }) => ({ at, value, x: x(time.place(at)), y: y(value) }));
    const dots = spots.map(
      ({ at, value, x, y }) =>
        html`<circle cx="${x}" cy="${y}" r="3"><title>${label}: ${value} at ${clockOf(at)}</title></circle>`,
    );
    return html`<g class="pen pen-${pen}"><polyline points="${spots.map(({ x, y }) => `${x},${y}`).join(" ")}"/>${dots}</g>`;
  });
  return html`<svg class="chart" viewBox="0 0 ${width} ${height}" role="img" aria-label="The measured values over time">${grid}${clock}${drawn.toReversed()}</svg>`;
}

/** What was measured more than once, such as connections while a verify loop waits for them to fall. */
export function chart(measures: Series[]): Markup | undefined {
  const all = linesOf(measures.filter(isTrend));
  if (all.length === 0) return undefined;
  const lines = all.slice(0, LINE_STYLES);
  const legend = lines.map(({ label, points }, pen) => {
    const key = html`<svg class="pen pen-${pen}" viewBox="0 0 28 8" width="28" height="8"><polyline points="0,4 28,4"/></svg>`;
    return html`<li>${key} ${label} <span class="note">${points[0]?.value} → ${points.at(-1)?.value}</span></li>`;
  });
  const rest =
    all.length > LINE_STYLES && html`<li class="note">${LINE_STYLES} of ${all.length} lines are drawn.</li>`;
  return html`<figure>${plot(lines)}<figcaption><ul class="legend">${legend}${rest}</ul></figcaption></figure>`;
}

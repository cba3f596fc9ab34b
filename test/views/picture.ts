// Makes docs/run.svg from a real run of the incident: sh test/lab/with-packages.sh test/views/picture.ts
import { writeFileSync } from "node:fs";
import { html } from "../../src/views/report/markup.ts";
import { startSite } from "../lab/site/start.ts";
import type { Terminal } from "../lab/terminal.ts";

const CELL = { width: 8.4, height: 18 };
const MARGIN = 16;
const INK = "#e4e9ef";
const DIM = "#9aa5b1";
const PALETTE = { 1: "#ff7d76", 2: "#56c877", 3: "#e2b13c", 6: "#6cb6ff" };
const COMMAND = "runbook apply haproxy-exhaustion";

/** Runs of cells that look alike. Each is placed and sized, so that columns line up in any font. */
function rowMarkup(terminal: Terminal, row: number, y: number) {
  const line = terminal.emulator.buffer.active.getLine(row);
  const runs = [];
  for (let column = 0; column < line.translateToString(true).trimEnd().length; column++) {
    const cell = line.getCell(column);
    const fill = cell.isDim() ? DIM : (PALETTE[cell.getFgColor()] ?? INK);
    const look = { fill, bold: Boolean(cell.isBold()), inverse: Boolean(cell.isInverse()) };
    if (JSON.stringify(look) !== JSON.stringify(runs.at(-1)?.look)) runs.push({ look, column, text: "" });
    runs.at(-1).text += cell.getChars() || " ";
  }
  return runs.map(({ look: { fill, bold, inverse }, column, text }) => {
    const x = (MARGIN + (column + text.search(/\S/)) * CELL.width).toFixed(1);
    const width = (text.trim().length * CELL.width).toFixed(1);
    const box = inverse && html`<rect x="${x}" y="${y - 13}" width="${width}" height="17" fill="${fill}"/>`;
    const weight = bold && html` font-weight="bold"`;
    return (
      text.trim() &&
      html`${box}<text x="${x}" y="${y}" textLength="${width}" fill="${inverse ? "#12161c" : fill}"${weight}>${text.trim()}</text>`
    );
  });
}

/** `stretches` are the first and last lines to show; the picture says where it leaves lines out. */
function picture(terminal: Terminal, stretches: [RegExp, RegExp][]): string {
  const lines = terminal.text().split("\n");
  const find = (pattern: RegExp, from: number) => {
    const found = lines.findIndex((line, index) => index >= from && pattern.test(line));
    if (found < 0) throw new Error(`no ${pattern} in:\n${terminal.text()}`);
    return found;
  };
  const rows = [];
  const y = () => MARGIN + 13 + rows.length * CELL.height;
  const remark = (text: string, fill: string) =>
    rows.push(html`<text x="${MARGIN}" y="${y()}" fill="${fill}">${text}</text>`);
  remark(`# ${COMMAND}`, INK);
  let next = 0;
  for (const [first, last] of stretches) {
    const start = find(first, next);
    if (start > next) remark(`⋮ ${start - next} lines`, DIM);
    next = find(last, start) + 1;
    for (let row = start; row < next; row++) rows.push(rowMarkup(terminal, row, y()));
  }
  const [width, height] = [80 * CELL.width + 2 * MARGIN, rows.length * CELL.height + 2 * MARGIN];
  return html`<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" font-family="ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="14" role="img">
<title>${COMMAND}, run in the lab</title>
<style>text { white-space: pre }</style>
<rect width="100%" height="100%" rx="8" fill="#12161c"/>
${rows.map((row) => html`${row}\n`)}</svg>
`.source;
}

const site = await startSite({ apiservers: 1, workers: 3, storage: 0 });
try {
  await site.exhaust();
  const env = { TERM: "xterm-256color", RUNBOOK_INVENTORY: site.inventory };
  const terminal = site.lab.runbookInTerminal(COMMAND.split(" ").slice(1), { env });
  await terminal.waitFor("Go ahead?");
  terminal.type("a\r");
  await terminal.waitFor(/^Next|What now/m);
  if (terminal.text().includes("What now")) throw new Error(terminal.text());
  await terminal.waitFor("Add that schedule");
  terminal.type("n\r");
  if ((await terminal.exited) !== 0) throw new Error(terminal.text());
  const stretches: [RegExp, RegExp][] = [
    [/^! /, /Stuck kubectl processes/],
    [/^Raise the limit/, /Go ahead/],
    [/^Changed, and in force/, /runbook rollback/],
  ];
  writeFileSync("docs/run.svg", picture(terminal, stretches));
  console.log(terminal.text());
} finally {
  await site.lab.stop();
}

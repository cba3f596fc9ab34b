import type { Table } from "../../base/display.ts";
import { type Block, type Item, MARKS } from "../layout/blocks.ts";
import { codeLines } from "../layout/code-lines.ts";
import { isNumeric } from "../layout/table.ts";
import { formatTime } from "../layout/text.ts";
import { chart } from "./chart.ts";
import { html, type Markup, trusted } from "./markup.ts";
import { type CommandReport, isFixing, measuresOfFix, type Report, type Series } from "./model.ts";
import css from "./page.css?raw";
import { factsOf, headlineOf, overview, titleOf } from "./sections.ts";
import { type ReportOptions, stepBlocks } from "./steps.ts";
import { timeline } from "./timeline.ts";

/** Even if escaping failed, the page could neither run a script nor load anything. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

const noteMarkup = (note?: string) => note && html` <span class="note">${note}</span>`;

function tableMarkup(table: Table): Markup {
  const kinds = table.columns.map((_, column) => (isNumeric(table, column) ? "number" : "text"));
  const rows = table.rows.map(
    (row) => html`<tr>${kinds.map((kind, column) => html`<td class="${kind}">${row[column]}</td>`)}</tr>\n`,
  );
  const head = table.columns.map((name, column) => html`<th class="${kinds[column]}">${name}</th>`);
  return html`<div class="table" tabindex="0"><table><thead><tr>${head}</tr></thead><tbody>${rows}</tbody></table></div>`;
}

function itemMarkup({ text, mark, hosts, note, body = [] }: Item): Markup {
  const sign =
    mark && html`<span class="sign ${MARKS[mark].tone}" title="${mark}">${MARKS[mark].sign}</span>`;
  const label = hosts && html`<span class="hosts">${hosts}</span> `;
  return html`<div class="item">${sign}<div><p>${label}${text}${noteMarkup(note)}</p>${body.map(blockMarkup)}</div></div>\n`;
}

function blockMarkup(block: Block): Markup {
  switch (block.kind) {
    case "heading": {
      const level = block.minor ? 3 : 2;
      return html`<h${level} class="${block.tone}">${block.text}${noteMarkup(block.note)}</h${level}>\n`;
    }
    case "item":
      return itemMarkup(block);
    case "code": {
      const lines = codeLines(block).map(({ tone, spans }) => {
        const line = spans.map(({ text, changed }) => (changed ? html`<mark>${text}</mark>` : text));
        return html`<span class="${tone}">${line}\n</span>`;
      });
      return html`<pre>${lines}</pre>`;
    }
    case "table":
      return tableMarkup(block.table);
    case "facts":
      return html`<dl>${block.facts.map(({ label, value }) => html`<dt>${label}</dt><dd>${value}</dd>`)}</dl>`;
    case "commands":
      return html`${block.commands.map(({ command, purpose }) => html`<p class="command"><code>${command}</code>${noteMarkup(purpose)}</p>`)}`;
  }
}

function overTime(series: Series[], when?: ReturnType<typeof noteMarkup>): Markup | undefined {
  const drawn = chart(series);
  return drawn && html`<h2>Over time${when}</h2>${drawn}`;
}

function figures(commandReport: CommandReport): Markup {
  const when = noteMarkup(`${commandReport.command}, ${formatTime(commandReport.at)}`);
  const lanes = timeline(commandReport);
  return html`${!isFixing(commandReport) && overTime(commandReport.measures, when)}${lanes && html`<h2>Timeline by host${when}</h2>${lanes}`}`;
}

/** One file that needs nothing else: no script, font or image. */
export function toPage(report: Report, options: ReportOptions): string {
  const { words, tone } = headlineOf(report);
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${titleOf(report)} (${report.run})</title>
<style>${trusted(css)}</style>
</head>
<body>
<header>
<h1>${titleOf(report)}</h1>
<p class="outcome ${tone}">${words}</p>
${blockMarkup(factsOf(report))}
</header>
<main>
${overview(report, { abridge: "the steps below have all" }).map(blockMarkup)}
${overTime(measuresOfFix(report))}
${report.commands.map(figures)}
${report.commands.flatMap((commandReport) => stepBlocks(commandReport, options)).map(blockMarkup)}
</main>
</body>
</html>
`.source;
}

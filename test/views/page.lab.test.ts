import { readFileSync } from "node:fs";
import { type Browser, chromium } from "playwright-core";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { toMarkdown } from "../../src/views/report/markdown.ts";
import { buildReport } from "../../src/views/report/model.ts";
import { toPage } from "../../src/views/report/page.ts";
import { reportBlocks } from "../../src/views/report/sections.ts";
import { need } from "../lab/machine/needs.ts";
import { type Tools, tools } from "../lab/tools.ts";
import { edit, kill, RunEvents, runThatSays, workers } from "./run-events.ts";

// Vitest empties every style sheet that is imported.
vi.mock("../../src/views/report/page.css?raw", () => ({
  default: readFileSync("src/views/report/page.css", "utf8"),
}));

const depth = { verbose: false };
const hosts = workers(3);
const held = (value) => ({ measures: { connections: value } });
const processes = Array.from({ length: 100 }, (_, pid) => [
  pid,
  "?",
  `kubectl rollout status ${"x".repeat(120)}`,
]);
const incident = new RunEvents()
  .play("Fix", hosts)
  .task("Look", hosts, () => ({ findings: ["full"], displays: [held(250)] }))
  .task("Kill", hosts, () => ({ changes: [edit(), kill(processes)] }))
  .task("Wait", hosts, (_, index) => ({
    waits: [{ reason: "held < 50", attempt: 1, display: held(120) }],
    displays: [held(25)],
    status: index === 2 ? "failed" : "ok",
  }))
  .end("failed");

const MARKUP = [
  `</title></style></pre>"'><script>document.title="ran"</script><img src=x onerror=alert(1)>`,
  "``` *a* _b_ [c](d) ![e](f) <g> | h &amp; ~~i~~ \\",
  "# 1. https://example.test www.example.test",
  "1. one",
  "[x] a_b_c __d__ [e]: f",
  "+ one",
  "---",
];

let programs: Tools;
let browser: Browser;
beforeAll(async () => {
  // Ubuntu has Chromium only as a snap.
  need("debian");
  programs = await tools({ debian: ["chromium-headless-shell", "fonts-dejavu-core", "cmark-gfm"] });
  const args = ["--host-resolver-rules=MAP * ~NOTFOUND"];
  browser = await chromium.launch({ executablePath: programs.path("chromium-headless-shell"), args });
});
afterAll(() => browser?.close());

async function open(source, options = {}) {
  const page = await browser.newPage({ offline: true, ...options });
  const problems = [];
  page.on("request", (request) => problems.push(request.url()));
  page.on("console", (message) => problems.push(message.text()));
  await page.setContent(source);
  return { page, problems };
}

const pageOf = ({ events }) => toPage(buildReport(events), depth);
const tagsOf = (page) => page.$$eval("*", (elements) => elements.map(({ tagName }) => tagName));

test("the page needs nothing else, and draws a lane for each host and the falling line", async () => {
  const { page, problems } = await open(pageOf(incident));
  expect(problems).toEqual([]);
  expect(await page.locator(".label:has(+ .host)").allTextContents()).toEqual(hosts);
  expect(await page.locator(".lane .bar.failed").count()).toBe(1);
  const dots = await page.$$eval(".chart circle", (all) =>
    all.map((dot) => dot.getBoundingClientRect().toJSON()),
  );
  expect(dots).toHaveLength(3);
  for (const side of ["x", "y"])
    expect(dots[0][side] < dots[1][side] && dots[1][side] < dots[2][side]).toBe(true);
});

test.each([
  ["light", "screen", "bright"],
  ["dark", "screen", "dim"],
  ["dark", "print", "bright"],
])("in %s on %s the paper is %s, and all text has a contrast of 4.5", async (colorScheme, media, paper) => {
  const { page } = await open(pageOf(incident));
  await page.emulateMedia({ colorScheme, media });
  const { background, inks } = await page.evaluate(() => ({
    background: getComputedStyle(document.body).backgroundColor,
    inks: [...document.querySelectorAll("body *")].map((element) => ({
      ink: getComputedStyle(element).color,
      behind: getComputedStyle(element.closest("mark, body")).backgroundColor,
    })),
  }));
  const luminance = (colour) => {
    const [r, g, b] = colour.match(/\d+/g).map((value) => ((value / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  expect(luminance(background) > 0.5 ? "bright" : "dim").toBe(paper);
  const ratios = inks.map(({ ink, behind }) => luminance(ink) / luminance(behind));
  expect(Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio)))).toBeGreaterThan(4.5);
});

test("a phone needs no sideways scrolling, and print cuts nothing off", async () => {
  const { page } = await open(pageOf(incident), { viewport: { width: 390, height: 800 } });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  const overflows = () =>
    page.$$eval(".table", (boxes) =>
      boxes.some((box) => box.scrollHeight > box.clientHeight || box.scrollWidth > box.clientWidth),
    );
  expect(await overflows()).toBe(true);
  await page.emulateMedia({ media: "print" });
  expect(await overflows()).toBe(false);
});

test.each(MARKUP)("%s stays text, in HTML and in Markdown", async (text) => {
  const viaMarkdown = async ({ events }) => {
    const report = buildReport(events);
    const input = toMarkdown(report.title, reportBlocks(report, depth));
    const extensions = ["table", "autolink", "strikethrough"].flatMap((name) => ["-e", name]);
    return (await programs.run(["cmark-gfm", "--unsafe", ...extensions], { input })).stdout;
  };
  const { page, problems } = await open("");
  for (const render of [pageOf, viaMarkdown]) {
    await page.setContent(await render(runThatSays("Anything")));
    const harmless = await tagsOf(page);
    await page.setContent(await render(runThatSays(text)));
    expect((await tagsOf(page)).sort()).toEqual(harmless.sort());
    expect(await page.textContent("h1")).toBe(text);
    expect(await page.locator("td").allTextContents()).toContain(text);
  }
  expect(problems).toEqual([]);
});

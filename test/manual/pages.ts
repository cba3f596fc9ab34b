import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

export const ROOT = join(import.meta.dirname, "../..");

export const PAGES = [
  "README.md",
  ...readdirSync(join(ROOT, "docs"), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];

export const textOf = (page) => readFileSync(join(ROOT, page), "utf8");

export function blocksOf(page, language) {
  return [...textOf(page).matchAll(new RegExp(`^ *\`\`\`${language}\\n(.*?)^ *\`\`\``, "gms"))].map(
    ([, block]) => block,
  );
}

/** A page's shell commands, with the exit code that a comment gives each. A here-document stays whole. */
export function commandsOf(page) {
  return blocksOf(page, "sh")
    .flatMap((block) => block.match(/^.*<<'EOF'\n[\s\S]*?^EOF$|^(?:.*\\\n)*.+$/gm) ?? [])
    .map((line) => ({ line, code: Number(/# exits (\d+)/.exec(line)?.[1] ?? 0) }));
}

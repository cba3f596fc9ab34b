import { posix } from "node:path";
import { groupBy } from "../../../base/group.ts";

/** What a script of facts printed, with the functions of sections.sh. */
export class Sections {
  private readonly texts: Map<string, string>;
  private readonly files = new Map<string, string>();
  /** Where each link points. */
  readonly links: Map<string, string>;
  private readonly linksByFolder: Map<string, string[]>;

  constructor(output: string) {
    this.texts = new Map(
      output.split("\0").map((part) => [part.split("\n", 1)[0] ?? "", part.replace(/.*/, "").trim()]),
    );
    for (const [, path = "", line = ""] of this.text("files").matchAll(/^(?:\.\/)?([^:\n]+):(.*)$/gm))
      this.files.set(path, this.files.has(path) ? `${this.files.get(path)}\n${line}` : line);
    const links = this.text("links").matchAll(/^l.*? (?:\.\/|(?=\/))(.*) -> (.*)$/gm);
    this.links = new Map([...links].map(([, path = "", target = ""]) => [path, target]));
    this.linksByFolder = groupBy(this.links.keys(), posix.dirname);
  }

  get names(): string[] {
    return [...this.texts.keys()];
  }

  get paths(): string[] {
    return [...this.files.keys()];
  }

  text(name: string): string {
    return this.texts.get(name) ?? "";
  }

  lines(name: string): string[] {
    return this.text(name).split("\n").filter(Boolean);
  }

  /** Undefined if it is missing, unreadable or empty. */
  file(path: string): string | undefined {
    return this.files.get(path)?.trim() || undefined;
  }

  /** The facts, unless the probe that they come from has failed. */
  from<Facts extends object>(probe: string, facts: Facts): Partial<Facts> {
    return this.texts.has(`failed ${probe}`) ? {} : facts;
  }

  has(path: string): boolean {
    return this.lines("present").includes(path);
  }

  /** The names of the links in a folder. */
  linksIn(folder: string): string[] {
    return (this.linksByFolder.get(folder) ?? []).map((path) => posix.basename(path));
  }
}

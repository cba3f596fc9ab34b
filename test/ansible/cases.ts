import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Document, parse, parseDocument, visit, type YAMLMap, type YAMLSeq } from "yaml";
import type { Outcome } from "./outcome.ts";

/**
 * A case is one play, or has several under `plays`. `hosts` defaults to web1 and `gather_facts` to false.
 * These keys are the case's own, and not the play's.
 */
interface Setting {
  /** Shell code that prepares /case on each host. */
  given?: string;
  /** Shell code that prints state which is outside /case. */
  look?: string;
  /** Files beside the playbook. */
  files?: Record<string, string>;
  flags?: string[];
  /** Fields of registered values that vary, or differ on purpose; `shown` is what `debug` shows. */
  ignore?: string[];
  /** Only `npm run test:all` runs it. */
  slow?: string;
}

export interface Case extends Setting {
  topic: string;
  name: string;
  playbook: string;
  /** The same, less the `undo` lines that Ansible does not know. */
  forAnsible: string;
  /** Where it may leave files. */
  machines: string[];
  /** Tells whether a recording is of this version of the case. */
  digest: string;
}

export type Recordings = Record<string, Outcome & { digest: string }>;

export const REGISTERED = "registered: ";

/** A last play, which shows what the others registered. */
function reportingPlay(text: string, hosts: string, ignore: string[] = []) {
  const registered = [...text.matchAll(/register: (\w+)/g)].map(([, name = ""]) => name);
  const names = [...new Set(registered)].filter((name) => !ignore.includes(name));
  const values = names.map((name) => `'${name}': ${name} | default(none)`).join(", ");
  const task = { debug: { msg: `${REGISTERED}{{ {${values}} | to_json }}` }, tags: "always" };
  return names.length === 0 ? [] : [{ hosts, gather_facts: "false", tasks: [task] }];
}

function readCase(topic: string, name: string, node: YAMLMap, setting: Setting): Case {
  const { given, look, files, flags, ignore, slow } = setting;
  for (const key of ["given", "look", "files", "flags", "ignore", "slow"]) node.delete(key);
  const plays = ((node.get("plays") as YAMLSeq | undefined)?.items ?? [node]) as YAMLMap[];
  const alone = plays.every((play) => !play.has("hosts"));
  for (const play of plays.filter((one) => !one.has("import_playbook"))) {
    if (!play.has("hosts")) play.set("hosts", "web1");
    if (!play.has("gather_facts")) play.set("gather_facts", "false");
  }
  // The failsafe schema keeps each scalar as it was written, so that 0644 and yes reach both tools.
  const document = (contents: unknown[]) => new Document(contents, { schema: "failsafe" });
  const text = document(plays).toString() + Object.values(files ?? {}).join("\n");
  const whole = document([...plays, ...reportingPlay(text, alone ? "web1" : "all", ignore)]);
  const playbook = whole.toString({ lineWidth: 0 });
  visit(whole, { Pair: (_, pair) => (String(pair.key) === "undo" ? visit.REMOVE : undefined) });
  const forAnsible = whole.toString({ lineWidth: 0 });
  const machines = [
    ...(alone && !text.includes("delegate_to") ? ["web1"] : ["web1", "web2", "db1"]),
    ...(/localhost|local_action|connection|fetch/.test(text) ? ["operator"] : []),
  ];
  const digest = createHash("sha256")
    .update(JSON.stringify([forAnsible, given, look, files, flags]))
    .digest("hex");
  return {
    topic,
    name,
    given,
    look,
    files,
    flags,
    ignore,
    slow,
    playbook,
    forAnsible,
    machines,
    digest: digest.slice(0, 12),
  };
}

export function casesIn(topic: string, text: string): Case[] {
  const source = parseDocument(text, { schema: "failsafe" });
  if (source.errors[0]) throw new Error(`${topic}: ${source.errors[0].message}`);
  const settings = source.toJS({ maxAliasCount: -1 });
  return (source.contents as YAMLMap).items.map(({ key, value }) =>
    readCase(topic, String(key), value as YAMLMap, settings[String(key)]),
  );
}

export function readCases(): Case[] {
  const folder = join(import.meta.dirname, "cases");
  return readdirSync(folder).flatMap((file) =>
    casesIn(file.replace(".yaml", ""), readFileSync(join(folder, file), "utf8")),
  );
}

export const recordingsFile = (topic: string) => join(import.meta.dirname, "recordings", `${topic}.yaml`);

export function readRecordings(topic: string): Recordings {
  return existsSync(recordingsFile(topic)) ? parse(readFileSync(recordingsFile(topic), "utf8")) : {};
}

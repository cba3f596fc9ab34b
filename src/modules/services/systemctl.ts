import { TaskFailure } from "../../base/errors/task-failure.ts";
import { sh } from "../../base/shell.ts";
import { credentialsInLine } from "../../base/text/credentials.ts";
import type { HostReader, Output } from "../../host/reader.ts";
import { outputOf } from "../../host/replies/output.ts";
import { library } from "../../host/shell.ts";
import mayExist from "./may-exist.sh?raw";

/** Defines `may_exist NAME`. */
export const MAY_EXIST = library(mayExist);

/** What `systemctl show` says of one unit. */
export type Properties = Record<string, string>;

export function systemctlOutput(output: Output, doing: string): string {
  if (output.code === 127)
    throw new TaskFailure(`cannot ${doing}: the host has no systemd; use command with an undo`);
  return outputOf(output, doing);
}

/** From what `systemctl show` printed for one unit, or other lines of KEY=VALUE. */
export const parseProperties = (shown: string): Properties =>
  Object.fromEntries([...shown.matchAll(/^(\w+)=(.*)$/gm)].map((row) => row.slice(1)));

/** For several units, it prints a paragraph each. */
export const parseParagraphs = (shown: string): Properties[] => shown.split("\n\n").map(parseProperties);

export async function showUnit(host: HostReader, name: string): Promise<Properties> {
  const shown = await host.run(sh`exec systemctl show -- ${name}`);
  return parseProperties(systemctlOutput(shown, `read the state of ${name}`));
}

/** The credentials in a unit's environment, command lines, mount options and the like. */
export function credentialsOfUnit({ Environment = "", ...others }: Properties): string[] {
  const variables = [...Environment.matchAll(/"((?:\\.|[^"\\])*)"|\S+/g)].map(
    ([word, inner]) => inner ?? word,
  );
  return [...variables, ...Object.values(others).filter((value) => /[\s=:]/.test(value))].flatMap(
    credentialsInLine,
  );
}

/** Splits a list of names. systemctl quotes one that holds a backslash, in some versions. */
export const namesIn = (list = "") =>
  (list.match(/\S+/g) ?? []).map((name) =>
    name.replace(/^"(.*)"$/, (_, inner: string) => inner.replace(/\\(.)/g, "$1")),
  );

/** Names a unit in the plan and the journal. */
export const unitSubject = (name: string) => `service ${name.replace(/\.service$/, "")}`;

export const fileNameOf = (name: string) =>
  /\.(service|socket|timer|target|mount|automount|swap|path|slice)$/.test(name) ? name : `${name}.service`;

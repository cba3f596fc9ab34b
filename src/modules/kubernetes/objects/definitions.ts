import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { decodeText } from "../../../base/text/file.ts";
import type { Dict, Value } from "../../../base/values/value.ts";
import { at, listAt, textAt } from "../../../changes/object/json.ts";
import { dict } from "../../../changes/object/metadata.ts";
import { parseYaml } from "../../../yaml/yaml.ts";
import { type ArgsOf, anything, flag, text } from "../../fields.ts";
import { renderFile } from "../../files/template.ts";
import type { Context } from "../../module.ts";
import { nameFields } from "./cluster.ts";

export const definitionFields = {
  ...nameFields,
  kind: nameFields.kind.optional(),
  name: nameFields.name.optional(),
  definition: anything("The object, a list of them, or their YAML. It wins over the four options above.")
    .alias("resource_definition", "inline")
    .optional(),
  src: text("A file of such YAML, looked for in files/ and beside the playbook.").optional(),
  remote_src: flag("`src` is on the host.").default(false),
  template: text("A Jinja template of such YAML, looked for in templates/.").optional(),
};

type DefinitionArgs = ArgsOf<typeof definitionFields> & { generate_name?: string };

export function checkSources(given: ReadonlySet<string>): string | undefined {
  const sources = ["definition", "src", "template"].filter((name) => given.has(name));
  if (sources.length > 1) return `give ${sources.join(" or ")}, not both`;
  return sources.length === 0 && !given.has("kind") ? "give definition, src, template or kind" : undefined;
}

/** After an end marker, or before a start marker and its directives. A file that was joined on may bring a BOM. */
const BOUNDARY = /(?<=^\.\.\.[ \t]*\n)|(?<!^%.*\n)^(?=(?:%.*\n)*---(?:\s|$))/m;

/** Each document keeps its line numbers. */
function documentsIn(text: string, file: string): Value[] {
  let lines = 0;
  return text
    .replace(/^\ufeff/gm, "")
    .split(BOUNDARY)
    .map((part) => {
      const padded = "\n".repeat(lines) + part;
      lines += part.split("\n").length - 1;
      return parseYaml(padded, file).value;
    });
}

async function written(
  { definition, src, remote_src, template }: DefinitionArgs,
  context: Context,
): Promise<Value[]> {
  if (template !== undefined) {
    const { path, read } = context.source(template, "templates");
    const dialect = { trim_blocks: true, lstrip_blocks: false };
    return documentsIn(
      renderFile(path, decodeText(read(), path), dialect, context.scope),
      `${path}, as rendered`,
    );
  }
  if (src === undefined)
    return [definition ?? new Map()]
      .flat()
      .flatMap((one) => (typeof one === "string" ? documentsIn(one, "definition") : [one]));
  if (/^(https?|ftp):\/\//.test(src))
    throw new TaskFailure("src cannot be a URL; read it with uri, and give that as definition");
  if (!remote_src) {
    const { path, read } = context.source(src, "files");
    return documentsIn(decodeText(read(), path), path);
  }
  const { content } = await context.host.path(src, { content: true, follow: true });
  if (!content) throw new TaskFailure(`there is no file ${src} on the host`);
  return documentsIn(decodeText(content, src), src);
}

function itemsOf(document: Value): Dict[] {
  if (document === null) return [];
  if (!(document instanceof Map))
    throw new TaskFailure("a definition must be a mapping, with apiVersion, kind and metadata");
  const kind = textAt(document, "kind");
  if (!kind?.endsWith("List") || !document.has("items")) return [document];
  const defaults = dict({ apiVersion: at(document, "apiVersion"), kind: kind.slice(0, -4) || undefined });
  return listAt(document, "items")
    .flatMap(itemsOf)
    .map((item) => new Map([...defaults, ...item]));
}

/** The task's objects, each with `apiVersion`, `kind` and `metadata`. */
export async function definitionsOf(args: DefinitionArgs, context: Context): Promise<Dict[]> {
  const { api_version: apiVersion, kind, name, namespace, generate_name: generateName } = args;
  const definitions = (await written(args, context)).flatMap(itemsOf);
  if (definitions.length === 0) throw new TaskFailure("there is no object in it");
  return definitions.map((definition) => {
    const own = at(definition, "metadata");
    const metadata = new Map([
      ...dict({ name, namespace, generateName }),
      ...(own instanceof Map ? own : []),
    ]);
    const whole: Dict = new Map([...dict({ apiVersion, kind }), ...definition, ["metadata", metadata]]);
    if (!textAt(whole, "kind")) throw new TaskFailure("a definition has no kind");
    return whole;
  });
}

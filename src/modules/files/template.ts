import { formatPlace } from "../../base/errors/problem.ts";
import { renderText, type Scope, TemplateError, withFallbacks } from "../../template/index.ts";
import { type ArgsOf, field, flag } from "../fields.ts";
import { defineModule } from "../module.ts";
import { encodingField } from "./common/edit.ts";
import { destinationFields, inspectFileCopy, planFileCopy, sourceFileOf } from "./common/file-copy.ts";
import { flagFields } from "./common/flags.ts";
import { newFolders, pathField } from "./common/paths.ts";
import { authoredText, toBytes } from "./common/text.ts";

const delimiter = (usual: string) =>
  field(
    "text",
    `What to write in place of ${usual}.`,
    "text without commas, quotes or backslashes",
    (value) => (typeof value === "string" && /^[^,'"\\\n]+$/.test(value) ? value : undefined),
  ).optional();

const DELIMITERS = {
  variable_start_string: delimiter("{{"),
  variable_end_string: delimiter("}}"),
  block_start_string: delimiter("{%"),
  block_end_string: delimiter("%}"),
  comment_start_string: delimiter("{#"),
  comment_end_string: delimiter("#}"),
};

interface Dialect extends Partial<ArgsOf<typeof DELIMITERS>> {
  trim_blocks: boolean;
  lstrip_blocks: boolean;
}

const HEADER = "#jinja2:";

/** The template with the task's options in a `#jinja2:` line. Its own come later on the line, and so win. */
function withOptions(source: string, dialect: Dialect): string {
  const settings = [
    ...(dialect.trim_blocks ? [] : ["trim_blocks: false"]),
    ...(dialect.lstrip_blocks ? ["lstrip_blocks: true"] : []),
    ...Object.entries(dialect).flatMap(([name, text]) =>
      name in DELIMITERS && text ? `${name}: '${text}'` : [],
    ),
  ];
  if (settings.length === 0) return source;
  return (
    HEADER +
    settings.join(",") +
    (source.startsWith(HEADER) ? `,${source.slice(HEADER.length)}` : `\n${source}`)
  );
}

export function renderFile(file: string, source: string, dialect: Dialect, scope: Scope): string {
  const whole = withOptions(source, dialect);
  try {
    return renderText(whole, scope, file);
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
    const line = whole !== source && !source.startsWith(HEADER) && error.line ? error.line - 1 : error.line;
    throw new TemplateError(`${formatPlace({ file, line })}: ${error.message}`, error.hint);
  }
}

export const template = defineModule({
  name: "template",
  summary: "Renders a Jinja template of the playbook's into a file on the host.",
  notes:
    "The template also sees ansible_managed, template_path, template_fullpath and template_destpath. Returns the same fields as copy.",
  example: "template:\n  src: queue.conf.j2\n  dest: /etc/queue.conf\n  validate: queuectl check %s",
  fields: {
    src: pathField("The template, looked for in templates/ and beside the playbook."),
    ...destinationFields,
    ...flagFields,
    ...DELIMITERS,
    output_encoding: encodingField,
    trim_blocks: flag("Drop the newline after a {% %} tag.").default(true),
    lstrip_blocks: flag("Drop the spaces before a {% %} tag on its line.").default(false),
  },
  effect: "changes",
  async inspect(args, context) {
    const source = context.source(args.src, "templates");
    const scope = withFallbacks(context.scope, {
      ansible_managed: context.scope.config?.ansibleManaged ?? "Ansible managed",
      template_destpath: args.dest,
      template_path: args.src,
      template_fullpath: source.path,
    });
    const text = renderFile(source.path, authoredText(source.read(), source.path), args, scope);
    return inspectFileCopy(args, sourceFileOf(source, toBytes(text)), context.host);
  },
  plan(args, fileCopy) {
    const { result, changes } = planFileCopy(args, fileCopy);
    return { result, changes: [...newFolders(fileCopy.folders), ...changes] };
  },
});

import { formatPlace } from "../../base/errors/problem.ts";
import { renderText, type Scope, TemplateError, withFallbacks } from "../../template/index.ts";
import { flag } from "../fields.ts";
import { defineModule } from "../module.ts";
import { destinationFields, inspectFileCopy, planFileCopy, sourceFileOf } from "./common/file-copy.ts";
import { newFolders, pathField } from "./common/paths.ts";
import { authoredText, toBytes } from "./common/text.ts";

interface Dialect {
  trim_blocks: boolean;
  lstrip_blocks: boolean;
}

/** The task's options as a `#jinja2:` line. A template's own wins over them. */
function headerFor(source: string, { trim_blocks, lstrip_blocks }: Dialect): string {
  if (source.startsWith("#jinja2:") || (trim_blocks && !lstrip_blocks)) return "";
  return `#jinja2: trim_blocks: ${trim_blocks}, lstrip_blocks: ${lstrip_blocks}\n`;
}

export function renderFile(file: string, source: string, dialect: Dialect, scope: Scope): string {
  const header = headerFor(source, dialect);
  try {
    return renderText(header + source, scope, file);
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
    const line = header && error.line ? error.line - 1 : error.line;
    throw new TemplateError(`${formatPlace({ file, line })}: ${error.message}`, error.hint);
  }
}

export const template = defineModule({
  name: "template",
  summary: "Renders a Jinja template of the playbook's into a file on the host.",
  notes: "The template also sees ansible_managed and template_destpath. Returns the same fields as copy.",
  example: "template:\n  src: queue.conf.j2\n  dest: /etc/queue.conf\n  validate: queuectl check %s",
  fields: {
    src: pathField("The template, looked for in templates/ and beside the playbook."),
    ...destinationFields,
    trim_blocks: flag("Drop the newline after a {% %} tag.").default(true),
    lstrip_blocks: flag("Drop the spaces before a {% %} tag on its line.").default(false),
  },
  effect: "changes",
  async inspect(args, context) {
    const source = context.source(args.src, "templates");
    const scope = withFallbacks(context.scope, {
      ansible_managed: "Ansible managed",
      template_destpath: args.dest,
    });
    const text = renderFile(source.path, authoredText(source.read(), source.path), args, scope);
    return inspectFileCopy(args, sourceFileOf(source, toBytes(text)), context.host);
  },
  plan(args, fileCopy) {
    const { result, changes } = planFileCopy(args, fileCopy);
    return { result, changes: [...newFolders(fileCopy.folders), ...changes] };
  },
});

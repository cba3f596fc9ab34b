import type { Value } from "../../base/value.ts";
import { renderText, TemplateError } from "../../template/index.ts";
import type { Scope } from "../../template/scope.ts";
import { flag } from "../fields.ts";
import { defineModule } from "../module.ts";
import { deliveryFields, inspectDelivery, parcelFrom, planDelivery } from "./file-delivery.ts";
import { authoredText, toBytes } from "./file-text.ts";
import { newFolders, pathField } from "./paths.ts";

function withFallbacks(scope: Scope, fallbacks: Record<string, Value>): Scope {
  const extra = new Map(Object.entries(fallbacks));
  return {
    get(name) {
      const value = scope.get(name);
      return value === undefined ? extra.get(name) : value;
    },
    names: () => [...scope.names(), ...extra.keys()],
    folders: scope.folders,
    printed: (texts) => scope.printed?.(texts),
  };
}

/** A template's own `#jinja2:` line wins over the task's options. */
function withDialect(
  source: string,
  { trim_blocks, lstrip_blocks }: { trim_blocks: boolean; lstrip_blocks: boolean },
): string {
  if (source.startsWith("#jinja2:") || (trim_blocks && !lstrip_blocks)) return source;
  return `#jinja2: trim_blocks: ${trim_blocks}, lstrip_blocks: ${lstrip_blocks}\n${source}`;
}

function renderFile(path: string, source: string, scope: Scope): string {
  try {
    return renderText(source, scope);
  } catch (error) {
    throw error instanceof TemplateError ? new TemplateError(`${path}: ${error.message}`, error.hint) : error;
  }
}

export const template = defineModule({
  name: "template",
  summary: "Renders a Jinja template of the playbook's into a file on the host.",
  notes: "The template also sees ansible_managed and template_destpath. Returns the same fields as copy.",
  example: "template:\n  src: queue.conf.j2\n  dest: /etc/queue.conf\n  validate: queuectl check %s",
  fields: {
    src: pathField("The template, looked for in templates/ and beside the playbook."),
    ...deliveryFields,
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
    const text = renderFile(source.path, withDialect(authoredText(source.read(), source.path), args), scope);
    return inspectDelivery(args, parcelFrom(source.path, toBytes(text)), context.host);
  },
  plan(args, delivery) {
    const { result, changes } = planDelivery(args, delivery);
    return { result, changes: [...newFolders(delivery.folders), ...changes] };
  },
});

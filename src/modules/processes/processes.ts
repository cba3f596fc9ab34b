import { formatDuration } from "../../base/text/duration.ts";
import { sharing } from "../../host/reader.ts";
import { defineModule } from "../module.ts";
import { processCount, resultOf } from "./listing.ts";
import { select, selectionFields } from "./selection.ts";

export const processes = defineModule({
  name: "processes",
  summary: "Lists processes by program, arguments, user and age, with their parents.",
  notes: `Only the program itself matches: a wrapper, an editor or a \`grep\` with the same words does not.

Returns \`count\`, \`young\` (how many more match but for \`min_age\`), \`watched\` (likewise for \
\`terminal_age\`), \`oldest\` (seconds), \`sources\` (the distinct parent chains, the commonest first; at a \
terminal they begin below the person's shell), \`leaks\` (those that are not a person's single command) and \`processes\`, each with \`pid\`, \`ppid\`, \`age\`, \`user\`, \
\`terminal\`, \`command\` and \`parents\`. The values of options such as \`--token\` are masked.`,
  example: `- processes: { program: kubectl, arguments: [rollout, status], min_age: 15m }
  register: stuck`,
  fields: selectionFields,
  effect: "reads",
  inspect: (args, { host }) => select(sharing(host), args),
  plan(args, selection) {
    const { young, watched } = selection;
    const result = resultOf(selection);
    const parts = [
      processCount(result.count),
      result.count > 0 && `the oldest ${formatDuration(result.oldest)} old`,
      young > 0 && `and ${young} younger than ${formatDuration(args.min_age)}`,
      watched > 0 && `and ${watched} started at a terminal in the last ${formatDuration(args.terminal_age)}`,
    ];
    const measures = { [`${args.program} processes`]: result.count };
    return { result, display: { text: parts.filter(Boolean).join(", "), measures } };
  },
});

import { modules } from "../src/modules/index.ts";
import { procedureOf, referenceOf } from "../src/playbook/explain/procedure.ts";
import { playbookSchema } from "../src/playbook/grammar/schema.ts";
import { loadPlaybook } from "../src/playbook/load/load.ts";
import { BUILT_IN, playbookName } from "../src/playbook/paths.ts";
import { Sources } from "../src/playbook/sources.ts";
import { scenarioSchema } from "../src/scenario/grammar.ts";
import { modulesPage, procedurePage } from "../src/views/commands/explain.ts";

const MADE = "<!-- Made by `npm run docs`. Edit the source, not this page. -->\n\n";

/** The files of `docs/` that are made from the source, by their paths there. */
export function generatedPages(): Record<string, string> {
  const sources = new Sources();
  const shipped = sources.list(BUILT_IN).filter((name) => name.endsWith(".yaml"));
  const pages = shipped.map((name) => [
    `playbooks/${playbookName(name)}.md`,
    MADE + procedurePage(procedureOf(loadPlaybook(`${BUILT_IN}/${name}`, sources))),
  ]);
  return {
    "modules.md": MADE + modulesPage(modules.map(referenceOf)),
    "playbook.schema.json": `${JSON.stringify(playbookSchema(), undefined, 1)}\n`,
    "scenario.schema.json": `${JSON.stringify(scenarioSchema(), undefined, 1)}\n`,
    ...Object.fromEntries(pages),
  };
}

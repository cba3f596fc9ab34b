import { duration, textList } from "../fields.ts";
import { globRegex } from "../files/common/glob.ts";
import { pathField } from "../files/common/paths.ts";
import { defineModule } from "../module.ts";
import { credentialsInFacts, FACT_PATH, gatherFacts } from "./facts/gather.ts";
import { FACT_NAMES, groupsWith, subsetOf, subsetsFor, variableOfFact } from "./facts/names.ts";

export const setup = defineModule({
  name: "setup",
  aliases: ["gather_facts"],
  summary: "Reads the host's facts now.",
  notes: "A play reads them by itself when an expression first needs one. This reads them again.",
  example: "setup:",
  fields: {
    filter: textList("Keep only the facts whose names match these shell patterns.").default([]),
    gather_subset: textList(
      "The subsets to gather, such as network or hardware, or with ! to leave out. min is in unless it is left out.",
    ).default(["all"]),
    gather_timeout: duration("Has no effect: the task's time limit holds.").optional(),
    fact_path: pathField("The folder whose .fact files give ansible_local.").default(FACT_PATH),
  },
  effect: "reads",
  async inspect({ filter, gather_subset, fact_path }, { host }) {
    const subsets = subsetsFor(gather_subset);
    const patterns = filter.filter(Boolean).map(globRegex);
    const passes = (name: string) =>
      patterns.length === 0 ||
      patterns.some(
        (one) => one.test(variableOfFact(name)) || one.test(variableOfFact(name).replace("ansible_", "")),
      );
    const isWanted = (name: string) => subsets.has(subsetOf(name)) && passes(name);
    const onlyNamed =
      filter.length > 0 &&
      filter.every((one) => FACT_NAMES.has(one) || FACT_NAMES.has(one.replace("ansible_", "")));
    const groups = groupsWith(isWanted, subsets.has("network") && !onlyNamed);
    const gathered = await Promise.all(groups.map((group) => gatherFacts(host, group, fact_path)));
    return new Map(gathered.flatMap((facts) => [...facts]).filter(([name]) => isWanted(String(name))));
  },
  plan: (_, facts) => ({
    result: {
      ansible_facts: new Map([...facts].map(([name, value]) => [variableOfFact(String(name)), value])),
    },
    facts: new Map([["ansible_facts", facts]]),
    credentials: credentialsInFacts(facts),
  }),
});

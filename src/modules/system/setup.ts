import { duration, textList } from "../fields.ts";
import { globRegex } from "../files/common/glob.ts";
import { defineModule } from "../module.ts";
import { credentialsInFacts, gatherFacts } from "./facts/gather.ts";

export const setup = defineModule({
  name: "setup",
  aliases: ["gather_facts"],
  summary: "Reads the host's facts now.",
  notes: "A play reads them by itself when an expression first needs one. This reads them again.",
  example: "setup:",
  fields: {
    filter: textList("Keep only the facts whose names match these shell patterns.").default([]),
    gather_subset: textList("Has no effect: all facts come in one request.").optional(),
    gather_timeout: duration("Has no effect: the task's time limit holds.").optional(),
  },
  effect: "reads",
  inspect: (_, { host }) => gatherFacts(host),
  plan({ filter }, all) {
    const patterns = filter.filter(Boolean).map(globRegex);
    const isWanted = (name: string) =>
      patterns.some((pattern) => pattern.test(name) || pattern.test(`ansible_${name}`));
    const facts = [...all].filter(([name]) => patterns.length === 0 || isWanted(String(name)));
    return {
      result: { ansible_facts: new Map(facts.map(([name, value]) => [`ansible_${name}`, value])) },
      facts: new Map([["ansible_facts", new Map(facts)]]),
      credentials: credentialsInFacts(all),
    };
  },
});

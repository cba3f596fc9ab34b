// Records what ansible-playbook does with each case that is new or changed.
// Given patterns, it records the cases whose "topic/name" matches one: `npm run record:ansible -- .` is all.
import { writeFileSync } from "node:fs";
import { stringify } from "yaml";
import { groupBy } from "../../src/base/group.ts";
import type { Lab } from "../lab/lab.ts";
import { type Case, type Recordings, readCases, readRecordings, recordingsFile } from "./cases.ts";
import { outcomeOf, prepare } from "./outcome.ts";
import { needsPackages, startPackageSite, WITH_ANSIBLE } from "./package-site.ts";
import { runAnsible, startSiteWithAnsible } from "./run.ts";

const cases = readCases();
const patterns = process.argv.slice(2).map((pattern) => new RegExp(pattern));
const isWanted = ({ topic, name, digest }: Case) =>
  patterns.length > 0
    ? patterns.some((pattern) => pattern.test(`${topic}/${name}`))
    : readRecordings(topic)[name]?.digest !== digest;

function save({ topic, name }: Case, recording: Recordings[string]): void {
  const all = { ...readRecordings(topic), [name]: recording };
  const current = cases.filter((one) => one.topic === topic).map((one) => [one.name, all[one.name]]);
  const text = stringify(Object.fromEntries(current), {
    lineWidth: 0,
    blockQuote: false,
    doubleQuotedAsJSON: true,
  });
  writeFileSync(recordingsFile(topic), `# From ansible-core 2.20, by \`npm run record:ansible\`.\n${text}`);
}

async function recordCases(waiting: Iterable<Case>, start: () => Promise<Lab>): Promise<void> {
  const lab = await start();
  try {
    for (const one of waiting) {
      await prepare(lab, one, one.forAnsible);
      const { code, steps, stderr } = await runAnsible(lab, one);
      if (steps.length === 0) {
        console.error(`${one.topic}/${one.name} ran no task:\n${stderr}`);
        process.exitCode = 1;
        continue;
      }
      save(one, { digest: one.digest, ...(await outcomeOf(lab, one, code, steps)) });
      console.log(`${one.topic}/${one.name}`);
    }
  } finally {
    await lab.stop();
  }
}

for (const [withPackages, group] of groupBy(cases.filter(isWanted), needsPackages)) {
  const start = withPackages ? () => startPackageSite(WITH_ANSIBLE) : startSiteWithAnsible;
  const waiting = group.values();
  await Promise.all([recordCases(waiting, start), recordCases(waiting, start)]);
}

import * as z from "zod";
import { TaskFailure } from "../../base/errors/task-failure.ts";
import { sh } from "../../base/shell.ts";
import { parseJson } from "../../base/values/parse.ts";
import type { HostReader } from "../../host/reader.ts";
import { flag, text } from "../fields.ts";
import { defineModule } from "../module.ts";
import { whyItWipes } from "./boot-parameters.ts";

const SECONDS = 60;

const bssSchema = z.array(z.object({ hosts: z.array(z.string()).nullish(), params: z.string().default("") }));

/** Version 3 of CFS's API spells the field otherwise than version 2. */
const cfsSchema = z.union([
  z.object({ configuration_status: z.string() }).transform((one) => one.configuration_status),
  z.object({ configurationStatus: z.string() }).transform((one) => one.configurationStatus),
]);

async function cray<T>(host: HostReader, schema: z.ZodType<T>, service: string, words: string[]): Promise<T> {
  const { code, stdout, stderr } = await host.run(sh`timeout ${SECONDS} cray ${words} --format json`);
  const answer = code === 0 ? parseJson(schema, `${stdout}`) : undefined;
  if (answer !== undefined) return answer;
  const causes: Record<number, string> = {
    0: "its answer is not as expected",
    124: "it did not answer in time",
    127: "this host has no cray command",
  };
  throw new TaskFailure(`cannot ask ${service}: ${causes[code] ?? `${stderr}`.trim().split("\n").at(-1)}`);
}

export const csmNode = defineModule({
  name: "csm_node",
  summary: "Asks CSM's services about a node's next boot from the network, and about its configuration.",
  notes: `It needs a \`cray\` command that is logged in, and fails without an answer. Returns \`wipes\`, which says why the \
parameters in BSS would wipe the node's disks or reset its overlay, or is none; and \`configuration\`, its status in CFS.`,
  example: "csm_node: { xname: x3000c0s7b0n0 }\ndelegate_to: ncn-m001\nregister: csm",
  fields: { xname: text("The node's xname."), cfs: flag("Ask CFS too.").default(true) },
  effect: "reads",
  async inspect({ xname, cfs }, { host }) {
    const entries = await cray(host, bssSchema, "BSS", ["bss", "bootparameters", "list", "--hosts", xname]);
    const own = entries.filter(({ hosts }) => hosts?.includes(xname));
    if (own.length === 0) throw new TaskFailure(`BSS has no boot parameters for ${xname}`);
    return {
      wipes: own.map(({ params }) => whyItWipes(params, true)).find(Boolean) ?? null,
      configuration: cfs
        ? await cray(host, cfsSchema, "CFS", ["cfs", "components", "describe", xname])
        : null,
    };
  },
  plan: (_, result) => ({ result }),
});

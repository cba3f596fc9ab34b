import * as z from "zod";
import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { type Command, sh, shellCode } from "../../../base/shell.ts";
import type { PlannedSetting } from "../../../changes/setting/change.ts";
import type { HostReader } from "../../../host/reader.ts";
import { jsonOutput } from "../../commands/program-output.ts";
import { type ArgsOf, duration, integer, text } from "../../fields.ts";
import { defineModule } from "../../module.ts";
import { hostAndPort } from "../address.ts";
import { choiceFields, chooseListener, lowestLimit } from "./listener-choice.ts";
import functions from "./octavia.sh?raw";

const fields = {
  ...choiceFields,
  raise_to: integer(
    "Raise both idle timeouts to this many milliseconds. Without it, the task only reads.",
  ).optional(),
  openrc: text("A file on the host that sets the OS_ variables.").default(""),
  cloud: text("The cloud's name in clouds.yaml.").default(""),
  wait: duration("How long Octavia may take over a change.").default(180),
};

type Args = ArgsOf<typeof fields>;

/** Before Rocky the field is missing, or empty if the client is newer than the cloud. */
const timeout = z
  .union([z.number(), z.literal("").transform(() => null)])
  .nullable()
  .default(null);
/** Clients up to 3.10 print the IDs one to a line, and later ones as a list. A listener has one. */
const balancerId = z.union([
  z.string().regex(/^\S+$/),
  z.tuple([z.object({ id: z.string() })]).transform(([{ id }]) => id),
]);
const listingShape = z.array(z.object({ id: z.string(), protocol_port: z.number() }));
const listenerShape = z.object({
  id: z.string(),
  name: z.string().nullable(),
  provisioning_status: z.string().optional(),
  protocol_port: z.number(),
  loadbalancers: balancerId,
  timeout_client_data: timeout,
  timeout_member_data: timeout,
});
const balancerShape = z.object({
  id: z.string(),
  provider: z.string(),
  provisioning_status: z.string(),
  vip_address: z.string(),
});

function inCloud({ openrc, cloud }: Args, script: Command): Command {
  const settings = cloud ? sh`openrc=${openrc}; export OS_CLOUD=${cloud}` : sh`openrc=${openrc}`;
  return sh`${settings}\n${shellCode(functions)}${script}`;
}

async function readListener(host: HostReader, args: Args) {
  const ask = async <T>(words: string[], shape: z.ZodType<T>) => {
    const output = await host.run(inCloud(args, sh`octavia ${words} -f json`));
    return jsonOutput(`openstack loadbalancer ${words.join(" ")}`, output, shape);
  };
  const listing = await ask(["listener", "list"], listingShape);
  const chosen = chooseListener(
    listing.map(({ id, protocol_port: port }) => ({ id, port })),
    args,
  );
  if (!chosen) return { listed: listing.length };
  const listener = await ask(["listener", "show", chosen.id], listenerShape);
  return {
    listed: listing.length,
    listener,
    balancer: await ask(["show", listener.loadbalancers], balancerShape),
  };
}

function planRaise(args: Args, wanted: number, ids: [string, string], now: number[]): PlannedSetting[] {
  const raised = now.map((limit) => (limit === 0 ? 0 : Math.max(limit, wanted)));
  const describe = ([client, member]: number[]) => `client ${client} ms, member ${member} ms`;
  const set = (limits: number[]) => inCloud(args, sh`set_timeouts ${ids} ${limits} ${Math.ceil(args.wait)}`);
  const [from, to] = [describe(now), describe(raised)];
  if (from === to) return [];
  const subject = `idle timeouts of listener ${ids[1]}`;
  const read = inCloud(args, sh`read_timeouts ${ids[1]}`);
  return [{ kind: "setting", subject, from, to, read, apply: set(raised), restore: set(now) }];
}

export const octaviaListener = defineModule({
  name: "octavia_listener",
  summary: "Reads the idle timeouts of an Octavia listener with the `openstack` command, or raises them.",
  notes: `The API has these timeouts from OpenStack Rocky on. A timeout that is already higher, or 0 for none, \
stays. A change needs an \`ACTIVE\` load balancer, and waits until the listener is \`ACTIVE\` again. The undo sets \
the values that it had.

Returns \`listed\` (how many listeners the credentials see), \`found\` and, if so, \`id\`, \`name\`, \`listener_status\`, \
\`endpoint\` (the virtual IP and port), the balancer's \`provider\` \
and \`status\`, and \`tunable\` (the API has the timeouts). \`client\`, \`member\` and \`lowest\` are the timeouts \
before the task, in milliseconds.`,
  example: "- octavia_listener: { ports: [6443], raise_to: 500000, openrc: /home/stack/overcloudrc }",
  fields,
  effect: (written) => (written.has("raise_to") ? "changes" : "reads"),
  inspect: (args, { host }) => readListener(host, args),
  plan(args, facts) {
    const { listed, listener, balancer } = facts;
    if (!listener) {
      if (args.raise_to === undefined) return { result: { found: false, listed } };
      throw new TaskFailure(`there is no listener on port ${args.ports.join(" or ")}`);
    }
    const { id, timeout_client_data: client, timeout_member_data: member } = listener;
    const { provider, provisioning_status: status } = balancer;
    const tunable = client !== null && member !== null;
    const result = {
      ...{ found: true, listed, id, name: listener.name ?? "", provider, status, tunable, client, member },
      listener_status: listener.provisioning_status ?? status,
      endpoint: hostAndPort(balancer.vip_address, listener.protocol_port),
      lowest: lowestLimit([client, member]),
    };
    if (args.raise_to === undefined) return { result };
    if (!tunable)
      throw new TaskFailure("this Octavia, or its client, is older than Rocky and has no timeouts to set");
    const changes = planRaise(args, args.raise_to, [balancer.id, id], [client, member]);
    if (changes.length > 0 && status !== "ACTIVE") {
      throw new TaskFailure(
        `load balancer ${balancer.id} is ${status}, and takes changes only while it is ACTIVE`,
      );
    }
    return { result, changes };
  },
});

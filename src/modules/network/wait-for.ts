import { TaskFailure } from "../../base/errors/task-failure.ts";
import { sh } from "../../base/shell.ts";
import { Unread, Unreadable } from "../../base/values/value.ts";
import type { HostReader } from "../../host/reader.ts";
import { outputOf } from "../../host/replies/output.ts";
import { firstMatch, pythonRegex } from "../../template/index.ts";
import { type ArgsOf, duration, integer, notBoth, oneOf, text } from "../fields.ts";
import { expandPath, inspectPath, pathField } from "../files/common/paths.ts";
import { fromBytes } from "../files/common/text.ts";
import { firstMatchIn, piecesOf } from "../files/common/text-search.ts";
import { defineModule, type Result } from "../module.ts";
import { connect } from "./connect.ts";

const fields = {
  port: integer("A TCP port to wait for.").optional(),
  host: text("The address of that port, as the host sees it.").default("127.0.0.1"),
  path: pathField("A path to wait for.").optional(),
  search_regex: text("Wait until the file, or the port's greeting, matches this.").optional(),
  state: oneOf(
    ["started", "present", "stopped", "absent", "drained"],
    "Wait for it to be there, to be gone, or for the host's own port to have no connections.",
  ).default("started"),
  timeout: duration("How long to wait. With no port or path, it just waits this long.").default(300),
  delay: duration("How long to wait before the first look.").default(0),
  sleep: duration("The time between looks.").default(1),
  connect_timeout: duration("How long one connection may take.").default(5),
  msg: text("What to say if the time runs out.").optional(),
};

type Args = ArgsOf<typeof fields>;

/** Any state in /proc/net/tcp but 07 and 0A, which are closed and listening. */
const IN_USE = "0[1-689BC]";

/** The host does the search, since its table may have a million lines. */
async function isDrained(host: HostReader, port: number): Promise<boolean> {
  const hex = port.toString(16).toUpperCase().padStart(4, "0");
  const line = `^ *[0-9]+: [0-9A-F]+:${hex} [^ ]+ ${IN_USE} `;
  const found = await host.run(sh`set -- /proc/net/tcp; [ ! -e /proc/net/tcp6 ] || set -- "$@" /proc/net/tcp6
grep -E -m 1 ${line} "$@" || [ $? = 1 ]`);
  return outputOf(found, "list the connections") === "";
}

/** The match in what the file holds or the port says. With no `search_regex`, it matches if it is there. */
async function searchTarget(host: HostReader, args: Args): Promise<RegExpExecArray | null> {
  const regex = pythonRegex(args.search_regex ?? "", { multiline: true });
  const read = args.search_regex !== undefined;
  if (args.path !== undefined) {
    if (read) return firstMatchIn(piecesOf(host, await expandPath(host, args.path)), regex);
    const { type } = await inspectPath(host, args.path, { follow: true });
    return type === "absent" ? null : firstMatch("", regex);
  }
  const seconds = Math.max(1, Math.ceil(Math.min(args.connect_timeout, args.timeout)));
  const greeting = await connect(host, { address: args.host, port: args.port ?? 0, seconds, greet: read });
  return greeting ? firstMatch(fromBytes(greeting), regex) : null;
}

/** Fields for the result if the wait is over. */
async function checkCondition(host: HostReader, args: Args): Promise<Result | undefined> {
  const { state, port } = args;
  if (state === "drained") {
    if (port === undefined) throw new TaskFailure("state: drained needs a port");
    return (await isDrained(host, port)) ? {} : undefined;
  }
  const match = await searchTarget(host, args);
  if (state === "stopped" || state === "absent") return match ? undefined : {};
  return match
    ? { match_groups: match.slice(1).map((group) => group ?? null), match_groupdict: { ...match.groups } }
    : undefined;
}

function goal({ path, host, port, state, search_regex }: Args): string {
  const place = path ?? `${host}:${port}`;
  if (state === "drained") return `${place} to drain`;
  const what = search_regex ? `search string ${search_regex} in ${place}` : path ? `file ${place}` : place;
  return state === "stopped" || state === "absent" ? `${what} to ${path ? "be absent" : "stop"}` : what;
}

export const waitFor = defineModule({
  name: "wait_for",
  summary: "Waits for a port, a path or some text in a file.",
  notes: "Returns elapsed, match_groups and match_groupdict. A dry run looks once, and does not wait.",
  example: "wait_for:\n  port: 8442\n  timeout: 30",
  fields,
  effect: "reads",
  check: notBoth("port", "path"),
  async inspect(args, context): Promise<Result> {
    const start = performance.now();
    const seconds = () => (performance.now() - start) / 1000;
    const onlySleeps = args.port === undefined && args.path === undefined;
    const first = args.delay + (onlySleeps ? args.timeout : 0);
    if (first > 0 && !context.dryRun)
      await context.wait(first, onlySleeps ? "waiting" : `waiting for ${goal(args)}`);
    for (;;) {
      const result = onlySleeps ? {} : await checkCondition(context.host, args);
      const elapsed = Math.floor(seconds());
      if (result) return { ...result, elapsed };
      if (context.dryRun) throw new Unread(new Unreadable("unknown", `the wait for ${goal(args)}`));
      const left = args.timeout - seconds();
      if (left <= 0)
        return { failed: true, elapsed, msg: args.msg ?? `Timeout when waiting for ${goal(args)}` };
      await context.wait(Math.min(args.sleep, left), `waiting for ${goal(args)}`);
    }
  },
  plan: ({ state, port = null, path = null, search_regex = null }, result) => ({
    result: { state, port, path, search_regex, match_groups: [], match_groupdict: {}, ...result },
  }),
});

import * as z from "zod";
import { sh } from "../../../base/shell.ts";
import type { Shell } from "../../../host/reader.ts";
import { outputOf } from "../../../host/replies/output.ts";
import { type Client, causeIn, parseAnswer, withEtcdctl } from "../etcdctl.ts";

/** A member that has never started has no name and no client URLs. */
const listedSchema = z.object({
  ID: z.string(),
  name: z.string().optional(),
  peerURLs: z.array(z.string()),
  clientURLs: z.array(z.string()).optional(),
  isLearner: z.boolean().optional(),
});

export const listSchema = z.object({
  header: z.object({ cluster_id: z.string(), member_id: z.string() }),
  members: z.array(listedSchema).min(1),
});

export type Listed = z.infer<typeof listedSchema>;

/** With the endpoint that gave it, and the client that was let in. */
export type MemberList = z.infer<typeof listSchema> & { endpoint: string; client: Client };

async function askAt(host: Shell, client: Client, endpoints: string[], timeout: number) {
  const asked = await host.run(withEtcdctl(client, sh`at_each list_members ${timeout} ${endpoints}`));
  const lines = outputOf(asked, "ask for etcd's members").split("\n");
  return endpoints.map((endpoint) => {
    const [, verdict, ...words] = lines.find((line) => line.startsWith(`${endpoint} `))?.split(" ") ?? [];
    const said = words.join(" ");
    const list = verdict === "answers" ? parseAnswer(listSchema, said) : undefined;
    const plain = { closed: "it takes no connections", silent: `no answer in ${timeout}s` }[verdict ?? ""];
    const cause = verdict === "answers" ? "what answers is not etcd" : (plain ?? causeIn(said));
    return { list: list && { ...list, endpoint, client }, cause, isDown: plain !== undefined };
  });
}

/** Tries each client at each group of endpoints in turn. It takes no quorum. Gives the list, or why there is none. */
export async function listMembers(
  host: Shell,
  clients: Client[],
  groups: string[][],
  timeout: number,
): Promise<MemberList | string> {
  let firstCause: string | undefined;
  for (const client of clients) {
    const files = [client.ca, client.cert, client.key].filter(Boolean);
    const looked =
      files.length > 0 ? await host.run(withEtcdctl(client, sh`unreadable ${files}`)) : undefined;
    const unreadable = `${looked?.stdout ?? ""}`.trim();
    if (unreadable) {
      firstCause ??= `cannot read ${unreadable.replaceAll("\n", ", ")}`;
      continue;
    }
    const answers = [];
    for (const endpoints of groups.filter((group) => group.length > 0)) {
      answers.push(...(await askAt(host, client, endpoints, timeout)));
      const list = answers.find((answer) => answer.list)?.list;
      if (list) return list;
    }
    const cause = [...new Set(answers.map((answer) => answer.cause))].join("; ");
    // Another certificate would not open a port.
    if (answers.every(({ isDown }) => isDown)) return cause;
    firstCause ??= cause;
  }
  return firstCause ?? "there is no certificate to try";
}

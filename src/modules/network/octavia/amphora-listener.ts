import { TaskFailure } from "../../../base/errors/task-failure.ts";
import { sh, shellCode } from "../../../base/shell.ts";
import { outputOf } from "../../../host/replies/output.ts";
import { lastErrorLine } from "../../commands/program-output.ts";
import { text } from "../../fields.ts";
import { editConfig } from "../../haproxy/config/edit.ts";
import { parseConfig, type Section, sectionsNamed } from "../../haproxy/config/parse.ts";
import { defineModule } from "../../module.ts";
import { hostAndPort } from "../address.ts";
import functions from "./haproxy-start.sh?raw";
import { choiceFields, chooseListener, lowestLimit } from "./listener-choice.ts";

/** The boot time and a process's age are each cut to whole seconds. */
const ROUNDING = 2;

interface ConfigFile {
  path: string;
  content: Buffer;
  /** Whether a running HAProxy started after the file's last change. */
  loaded: boolean;
}

/** The second word of each line that starts with one of the keywords. */
const wordsOf = (sections: Section[], keywords: string[]) =>
  sections
    .flatMap((section) => section.lines)
    .filter(({ words }) => keywords.includes(words[0].text))
    .flatMap(({ words }) => words[1]?.text ?? []);

function listenersIn(file: ConfigFile) {
  const sections = parseConfig(file.content.toString("latin1"));
  return sectionsNamed(sections, "frontend *").map((frontend) => {
    const [, address = "", port] = /^(.*):(\d+)$/.exec(wordsOf([frontend], ["bind"])[0] ?? "") ?? [];
    return { id: frontend.name ?? "", address, port: Number(port), frontend, sections, file };
  });
}

/** The value in effect for a setting, found by planning an edit that is never applied. */
const limitOf = ({ path, content }: ConfigFile, section: string, setting: string) =>
  editConfig(content, { path, section, setting, value: "1", raise_only: true }).lowest;

export const amphoraListener = defineModule({
  name: "amphora_listener",
  summary: "Finds a listener in the HAProxy files of an Octavia amphora, and reads its idle timeouts.",
  notes: `It reads a file for each listener, as up to Octavia 4.0, or one for the whole load balancer.

Returns \`found\` and, if so, \`id\` (also its frontend's name), \`endpoint\` (the virtual IP and port), \`backends\`, \
and the \`path\`, \`unit\` and \`socket\` that \`haproxy_setting\` and \`haproxy_reload\` take. \`amphorae\` is how \
many share the listener. \`client\`, \`member\` and \`lowest\` are the timeouts in milliseconds, or none for no limit. \
\`loaded\` is whether an HAProxy runs that started or reloaded after the file's last change.`,
  example: `- amphora_listener: { ports: [6443] }
  register: listener`,
  fields: {
    ...choiceFields,
    folder: text("Where the amphora's agent keeps the files.").default("/var/lib/octavia"),
  },
  effect: "reads",
  async inspect({ folder }, { host }): Promise<ConfigFile[]> {
    const listing = await host.run(sh`find -H ${folder} -mindepth 2 -maxdepth 2 -name haproxy.cfg`);
    if (listing.code !== 0)
      throw new TaskFailure(`cannot read an amphora's files: ${lastErrorLine(listing)}`);
    const paths = `${listing.stdout}`.split("\n").filter(Boolean).sort();
    const read = async (path: string) => {
      const [{ content, mtime = 0 }, output] = await Promise.all([
        host.path(path, { content: true, follow: true }),
        host.run(sh`${shellCode(functions)}last_start ${path}`),
      ]);
      if (!content) throw new TaskFailure(`${path} is not a file that can be read`);
      const started = Number.parseInt(outputOf(output, "find HAProxy's processes"), 10);
      return { path, content, loaded: mtime <= started + ROUNDING };
    };
    return Promise.all(paths.map(read));
  },
  plan(args, files) {
    const chosen = chooseListener(files.flatMap(listenersIn), args);
    if (!chosen) return { result: { found: false } };
    const { id, address, port, frontend, sections, file } = chosen;
    const owner = file.path.split("/").at(-2);
    const backends = [...new Set(wordsOf([frontend], ["default_backend", "use_backend"]))];
    const client = limitOf(file, `frontend ${id}`, "timeout client");
    const member = lowestLimit(backends.map((name) => limitOf(file, `backend ${name}`, "timeout server")));
    return {
      result: {
        ...{ found: true, id, backends, client, member, loaded: file.loaded },
        lowest: lowestLimit([client, member]),
        endpoint: hostAndPort(address, port),
        path: file.path,
        unit: `haproxy-${owner}`,
        socket: `${args.folder}/${owner}.sock`,
        amphorae: Math.max(1, wordsOf(sectionsNamed(sections, "peers *"), ["peer"]).length),
      },
    };
  },
});

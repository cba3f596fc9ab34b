import { groupBy } from "../../../base/group.ts";
import { sh } from "../../../base/shell.ts";
import type { Dict, Value } from "../../../base/values/value.ts";
import { listing, outputOf } from "../../../host/replies/output.ts";
import { flag, text } from "../../fields.ts";
import { defineModule } from "../../module.ts";
import { NO_SUCH_KEY, plannedRows, rowFor, rowsIn, withPlanned } from "./database.ts";

const FAILURES: Record<number, string> = {
  1: "Missing arguments, or database unknown.",
  [NO_SUCH_KEY]: "One or more supplied key could not be found in the database.",
  3: "Enumeration not supported on this database.",
};

const ACCOUNT_TABLES = ["passwd", "group", "shadow", "gshadow"];

export const getent = defineModule({
  name: "getent",
  summary: "Looks up users, groups, hosts or services, as the host's programs would.",
  notes:
    "Sets the fact `getent_DATABASE`, which maps each entry's first field to a list of the others. " +
    "Password hashes are hidden in output and left out of the journal.",
  example: "getent:\n  database: passwd\n  key: root",
  fields: {
    database: text("The database, as in passwd or hosts."),
    key: text("The entry. Without it, all are listed.").optional(),
    service: text("Ask only this source, as in files.").optional(),
    split: text("What separates the fields: a colon for accounts, and otherwise white space.").optional(),
    fail_key: flag("Fail if there is no such entry.").default(true),
  },
  effect: "reads",
  sets: (written) => [`getent_${written.get("database")}`],
  async inspect({ database, key, service }, { host }) {
    const output = await host.run(
      listing(sh`exec getent ${service === undefined ? [] : ["-s", service]} -- ${database} ${key ?? []}`),
    );
    const { code } = output;
    const printed = FAILURES[code] ? "" : outputOf(output, `look up ${database}`);
    const planned = plannedRows(host);
    if ((database !== "passwd" && database !== "group") || Object.keys(planned).length === 0)
      return { code, printed };
    const all = withPlanned(rowsIn(printed), database, planned);
    const rows = key === undefined ? all : [rowFor(all, key)].filter((row) => row !== undefined);
    return {
      code: rows.length > 0 ? 0 : code || NO_SUCH_KEY,
      printed: rows.map((row) => row.join(":")).join("\n"),
    };
  },
  plan({ database, key, split, fail_key }, { code, printed }) {
    const msg = FAILURES[code];
    if (msg && (fail_key || code !== NO_SUCH_KEY)) return { result: { failed: true, msg } };
    const isAccounts = ACCOUNT_TABLES.includes(database);
    const separator = split || (isAccounts ? ":" : undefined);
    const lines = printed.split("\n").filter(Boolean);
    const rows = lines.map((line) => (separator ? line.split(separator) : line.trim().split(/\s+/)));
    const entries: Dict = new Map(msg ? [[key ?? "", null]] : []);
    for (const [name = "", alike] of groupBy(rows, ([first]) => first)) {
      const rests: Value[] = alike.map((row) => row.slice(1));
      entries.set(name, rests.length > 1 ? rests : (rests[0] ?? []));
    }
    const facts: Dict = new Map([[`getent_${database}`, entries]]);
    const hashes = isAccounts ? rowsIn(printed).map(([, hash = ""]) => hash) : [];
    return {
      result: { ansible_facts: facts, msg },
      facts: new Map([["ansible_facts", facts]]),
      credentials: hashes.filter((hash) => /\w\w/.test(hash)),
    };
  },
});

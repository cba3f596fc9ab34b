import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { packValue } from "../../../base/values/packed.ts";
import type { Json } from "../../../base/values/value.ts";
import { keyring } from "../../../base/vault/keyring.ts";
import type { RunContext } from "../../../engine/executor.ts";
import { ifKnown } from "../../../engine/host-error.ts";
import type { Site } from "../../../engine/variables/site.ts";
import { packInventory, passwordNames, variableSets } from "../../../inventory/snapshot.ts";
import type { CopyName, OpenRun } from "../../../journal/history/store.ts";
import { loadPlaybook } from "../../../playbook/load/load.ts";
import type { Playbook } from "../../../playbook/model.ts";
import { isBuiltIn } from "../../../playbook/paths.ts";
import { Sources } from "../../../playbook/sources.ts";
import { leaves, leavesOf } from "../../../playbook/walk.ts";
import type { Runner } from "../../runner.ts";
import { secretFileTest, secretTextTest } from "../../secrets/files.ts";
import { secretNames } from "../../secrets/inputs.ts";
import { type Redacted, withoutSecrets } from "../../secrets/playbook-files.ts";
import { NamedFiles } from "./named-files.ts";
import { type optionsSchema, parseCopy, playbookSchema } from "./read.ts";
import { openVariables, secretVariables, withheldVariables } from "./variables.ts";

// What a run keeps beside its journal: all that another machine needs to take it up, and no secret.

interface Parts {
  site: Site;
  playbook: Playbook;
  sources: Sources;
}

type Texts = Record<string, string>;

const includesLate = ({ detect, plays }: Playbook) =>
  [...detect, ...plays]
    .flatMap((play) => [...leavesOf(play), ...leaves(play.temporary?.check ?? [])])
    .some((node) => node.kind === "include" && !node.known);

/** Copies the files that the playbook names. Gives the texts of the includes that it has not loaded yet. */
function lookAhead({ site, playbook, sources }: Parts): Texts {
  // A built-in playbook's files are in the executable, and they name no others.
  if (isBuiltIn(playbook.file)) return {};
  new NamedFiles(site, sources, false).inPlaybook(playbook);
  if (!includesLate(playbook)) return {};
  // A second load, since a task may yet write a file that the run itself includes.
  const loaded = sources.snapshot();
  const further = new Sources(loaded, sources.copies);
  further.runsCommands = sources.runsCommands;
  further.config = sources.config;
  ifKnown(() =>
    new NamedFiles(site, further, true).inPlaybook(loadPlaybook(playbook.file, further, site.extraVars)),
  );
  for (const path of further.templates) sources.templates.add(path);
  return Object.fromEntries(
    Object.entries(further.snapshot()).filter(([path]) => !Object.hasOwn(loaded, path)),
  );
}

const lastRedacted = new WeakMap<Site, { texts: Texts; result: Redacted }>();

/** The copy is looked at again at each include, and parsing the files is slow. */
function redacted(site: Site, texts: Texts): Redacted {
  const last = lastRedacted.get(site);
  if (last && isDeepStrictEqual(last.texts, texts)) return last.result;
  const result = withoutSecrets(texts, secretTextTest(site.secrets));
  lastRedacted.set(site, { texts, result });
  return result;
}

/** `names` are the variables whose values it leaves out. */
function playbookCopy(
  { site, playbook: { file }, sources }: Parts,
  ahead: Texts,
): { json: Json; names: string[] } {
  const { copies, templates } = sources;
  const loaded = sources.snapshot();
  const isSecretFile = ([path, text]: [string, string]) =>
    path !== file &&
    !isBuiltIn(path) &&
    (copies.isHidden(path) || (templates.has(path) && copies.holdsSecret?.(path, Buffer.from(text))));
  const open = Object.entries({ ...ahead, ...loaded }).filter((entry) => !isSecretFile(entry));
  // A template has no keys at which a secret could be put back, so it is stored whole or not at all.
  const { files, names } = redacted(site, Object.fromEntries(open.filter(([path]) => !templates.has(path))));
  const part = (isLoaded: boolean) =>
    Object.fromEntries(
      open
        .filter(([path]) => Object.hasOwn(loaded, path) === isLoaded)
        .map(([path, text]) => [path, files[path] ?? text]),
    );
  const json = { file, files: part(true), ahead: part(false), folders: { ...sources.folders } };
  return { json: json satisfies z.input<typeof playbookSchema>, names };
}

function filesCopy({ site, sources }: Parts): Json {
  const { files, folders, absent } = sources.copies.stored((path) => site.secrets.mask(path) !== path);
  return {
    files: Object.fromEntries(Object.entries(files).map(([path, file]) => [path, { ...file }])),
    folders,
    absent,
  };
}

export function copiesOf(site: Site, playbook: Playbook, sources: Sources): Record<CopyName, Json> {
  const parts = { site, playbook, sources };
  sources.copies.holdsSecret = secretFileTest(site);
  const { json, names } = playbookCopy(parts, lookAhead(parts));
  const secret = secretVariables(site);
  const withheld = withheldVariables(site, playbook);
  const passwords = passwordNames(variableSets(site.inventory));
  sources.copies.changed = false;
  return {
    playbook: json,
    files: filesCopy(parts),
    inventory: packInventory(site.inventory, secret),
    options: {
      options: { ...site.options },
      extraVars: packValue(openVariables(site, playbook)),
      inputs: [...site.inputs],
      secrets: [...new Set([...secretNames(playbook), ...secret, ...passwords, ...names])],
      withheld: withheld.length > 0 ? withheld : undefined,
      vault: keyring().hasPasswords ? [...keyring().proofs] : undefined,
    } satisfies z.input<typeof optionsSchema>,
  };
}

const storedOptions = z.object({ secrets: z.array(z.string()) }).catchall(z.custom<Json>());

/** Has the site read its files from `sources`, and gives the way to store those that the run goes on to read. */
export function keepCopies(
  { store, dryRun }: Runner,
  opened: OpenRun,
  parts: Parts,
): RunContext["saveSources"] {
  const { site, sources } = parts;
  const { copies } = sources;
  site.sources = sources;
  if (dryRun) return undefined;
  copies.holdsSecret ??= secretFileTest(site);
  let hasNewProof = false;
  keyring().onNewProof = () => {
    hasNewProof = true;
    copies.changed = true;
  };
  let last: { json: string; ahead: Texts } | undefined;
  return (ahead) => {
    if (!last) {
      const stored = parseCopy(store, opened.id, "playbook", playbookSchema);
      last = { json: JSON.stringify(stored), ahead: stored.ahead ?? {} };
    }
    if (ahead === "all" && !sources.elsewhere) last.ahead = lookAhead(parts);
    else if (ahead && ahead !== "all" && !sources.elsewhere)
      new NamedFiles(site, sources, false).inInclude(ahead);
    if (copies.changed) opened.save("files", filesCopy(parts));
    copies.changed = false;
    if (hasNewProof)
      opened.save("options", {
        ...parseCopy(store, opened.id, "options", storedOptions),
        vault: [...keyring().proofs],
      });
    hasNewProof = false;

    const { json, names } = playbookCopy(parts, last.ahead);
    if (JSON.stringify(json) === last.json) return;
    const options = parseCopy(store, opened.id, "options", storedOptions);
    const secrets = [...new Set([...options.secrets, ...names])];
    if (secrets.length > options.secrets.length) opened.save("options", { ...options, secrets });
    opened.save("playbook", json);
    last.json = JSON.stringify(json);
  };
}

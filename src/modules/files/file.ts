import { posix } from "node:path";
import { TaskFailure } from "../../base/errors/task-failure.ts";
import { sh } from "../../base/shell.ts";
import type { Planned } from "../../changes/change.ts";
import type { Survey } from "../../changes/path/change.ts";
import { surveyRemoval } from "../../changes/path/inspect/survey.ts";
import type { HostReader, PathInfo } from "../../host/reader.ts";
import { type ArgsOf, flag, oneOf } from "../fields.ts";
import { type Context, defineModule } from "../module.ts";
import {
  attributeChanges,
  attributeFields,
  attributesFor,
  describe,
  type WantedAttributes,
  wantedAttributes,
} from "./common/attributes.ts";
import { type Flag, flagFields, inspectFlags, withFlags } from "./common/flags.ts";
import { type HardLink, inspectHardLink, planHardLink, planLink } from "./common/links.ts";
import {
  absent,
  followedPath,
  inspectPath,
  leadsToFolder,
  missingParents,
  newFolders,
  pathField,
  removal,
  requireParent,
  resultPath,
} from "./common/paths.ts";
import { treeOf, treeThroughLinks } from "./common/tree.ts";

const time = (which: string) =>
  oneOf(["now", "preserve"], `What touch does to the ${which} time; now by default.`).optional();

const fields = {
  path: pathField("The path.").alias("dest", "name"),
  state: oneOf(
    ["file", "directory", "link", "hard", "touch", "absent"],
    "What should be there. Without it, only attributes are set.",
  ).optional(),
  src: pathField("Where a link points, or the file that a hard link is another name of.").optional(),
  ...attributeFields,
  ...flagFields,
  recurse: flag("Set the attributes on all that is in the folder too.").default(false),
  follow: flag("Set the attributes on what a link points at, also for the links that recurse finds.").default(
    true,
  ),
  force: flag("Make a link even in place of a file, or to nothing.").default(false),
  modification_time: time("modification"),
  access_time: time("access"),
};

type Args = ArgsOf<typeof fields>;

interface Facts {
  found: PathInfo;
  wanted: WantedAttributes;
  /** Missing folders above it. */
  above: PathInfo[];
  /** Under `recurse`, all that is in it. */
  below: PathInfo[];
  /** What a link would point at. */
  source?: PathInfo;
  hardLink?: HardLink;
  survey?: Survey;
  flags: Flag[];
}

function link({ src, force, follow }: Args, { found, source, wanted }: Facts): Planned[] {
  const target = src !== undefined && source ? resultPath(src, source) : found.target;
  if (target === undefined || !source)
    throw new TaskFailure('a link needs "src", the path that it points at');
  if (source.type === "absent" && !force && src !== undefined) {
    throw new TaskFailure(`${source.path} does not exist; force: true links to it all the same`);
  }
  if (!follow) return planLink(found, target, force, wanted);
  return [...planLink(found, target, force), ...attributeChanges(source, wanted)];
}

function hard({ force }: Args, { found, hardLink, wanted }: Facts): Planned[] {
  if (!hardLink) throw new TaskFailure('a hard link needs "src", the file that it is another name of');
  return planHardLink(found, hardLink, force, wanted);
}

function touch(args: Args, { found, wanted }: Facts): Planned[] {
  if (found.type === "absent") {
    requireParent(found);
    const after = {
      type: "file",
      content: Buffer.alloc(0),
      ...attributesFor(found, "file", wanted),
    } as const;
    return [{ kind: "path", before: found, after }];
  }
  const times =
    (args.access_time === "preserve" ? "" : "a") + (args.modification_time === "preserve" ? "" : "m");
  if (times === "") return attributeChanges(found, wanted);
  const stamp: Planned = {
    kind: "command",
    subject: sh`touch ${found.path}`.text,
    script: sh`exec touch -ch${times} -- ${found.path}`,
    undo: found.mtime === undefined ? undefined : sh`touch -chm -d @${found.mtime} -- ${found.path}`,
    repeatable: true,
  };
  return [...attributeChanges(found, wanted), stamp];
}

function directory(_: Args, { found, above, below, wanted }: Facts): Planned[] {
  if (found.type === "absent") return newFolders([...above, found], wanted);
  if (found.type !== "directory") throw new TaskFailure(`${found.path} exists, and is not a folder`);
  return [found, ...below].flatMap((path) => attributeChanges(path, wanted));
}

function existing(_: Args, { found, wanted }: Facts): Planned[] {
  if (found.type === "absent") throw new TaskFailure(`${found.path} does not exist; state: touch makes it`);
  if (found.type === "directory" || found.type === "link")
    throw new TaskFailure(`${found.path} is a ${found.type === "link" ? "link" : "folder"}`);
  return attributeChanges(found, wanted);
}

function remove(_: Args, { found, survey }: Facts): Planned[] {
  if (/^(\/|\.|\.\.)\/?$/.test(posix.normalize(found.path)))
    throw new TaskFailure(`refusing to remove ${found.path}`);
  return found.type === "absent" ? [] : [{ ...removal(found), survey }];
}

/** Whether the host has nothing to expand or tidy in the path, so that it can be surveyed while it is read. */
const isPlain = (path: string) => /^(\/(?!\.\.?(\/|$))[^/$]+)+$/.test(path);

type State = NonNullable<Args["state"]>;

/** Without a state, the path stays what it is. */
function stateOf({ state, recurse }: Args, found?: PathInfo): State {
  if (state) return state;
  if (found?.type === "link" || found?.type === "directory") return found.type;
  return recurse && found?.type !== "file" ? "directory" : "file";
}

function checkState(args: Args, state: State): void {
  if (args.recurse && state !== "directory") throw new TaskFailure("recurse needs state: directory");
  if (args.src !== undefined && state !== "link" && state !== "hard")
    throw new TaskFailure("src needs state: link or hard");
}

function checkTimes({ state, ...args }: Args): void {
  for (const name of ["modification_time", "access_time"] as const) {
    if (args[name] === "now" && state !== "touch") throw new TaskFailure(`${name}: now needs state: touch`);
  }
}

/** What a link is to point at. Without `src`, that is where it points now. */
function sourceOf({ src, path }: Args, state: State, host: HostReader): Promise<PathInfo> | undefined {
  if (src === undefined) return state === "link" ? inspectPath(host, path, { follow: true }) : undefined;
  if (state === "hard") return inspectPath(host, src);
  const pointsAt = /^[/~$]/.test(src) ? src : `${posix.dirname(path)}/${src}`;
  return inspectPath(host, pointsAt, { follow: !/^~|\$/.test(src) });
}

/** A hard link whose path is a folder goes inside it. */
async function inspectFile(args: Args, context: Context, isInside = false): Promise<Facts> {
  checkTimes(args);
  const { host } = context;
  const follow = args.follow && ["file", "directory", "touch"].includes(args.state ?? "");
  const [found, wanted, given, survey] = await Promise.all([
    inspectPath(host, args.path, { follow }),
    wantedAttributes(args, host),
    args.state && sourceOf(args, args.state, host),
    args.state === "absent" && isPlain(args.path) ? surveyRemoval(host, args.path) : undefined,
  ]);
  if (args.state === "hard" && args.src && !isInside && (await leadsToFolder(host, found)))
    return inspectFile({ ...args, path: posix.join(args.path, posix.basename(args.src)) }, context, true);
  const state = stateOf(args, found);
  checkState(args, state);
  const source = given ?? (await sourceOf(args, state, host));
  const above = state === "directory" ? await missingParents(host, found) : [];
  const walk = () => (args.follow ? treeThroughLinks(host, found) : treeOf(host, found.path));
  const below = args.recurse && found.type === "directory" ? await walk() : [];
  const hardLink = state === "hard" && source ? await inspectHardLink(found, source, context) : undefined;
  const itself = source && (hardLink || args.follow) ? source : found;
  const flagged = [...above, itself, ...below.filter(({ type }) => type === "file" || type === "directory")];
  const flags = state === "absent" ? [] : await inspectFlags(args, host, flagged);
  return { found, wanted, source, above, below, hardLink, survey, flags };
}

export const file = defineModule({
  name: "file",
  summary: "Makes or removes a folder, link, hard link or empty file, or sets its mode and owner.",
  notes:
    "What it removes is kept with the run's backups, so that a rollback can put it back. It refuses to remove a mount point, or a folder that holds one.",
  example: 'file:\n  path: /var/lib/queue\n  state: directory\n  mode: "0750"',
  fields,
  effect: "changes",
  inspect: inspectFile,
  plan(args, facts) {
    const { found, wanted, hardLink } = facts;
    const state = stateOf(args, found);
    const planner = { file: existing, directory, link, hard, touch, absent: remove }[state];
    const changes = withFlags(facts.flags, planner(args, facts));
    const path = (state === "touch" ? resultPath : followedPath)(args.path, found);
    if (state === "absent") return { result: { path, state }, changes };
    if (state === "link") {
      const src = args.src ?? found.target;
      const link = { ...(found.type === "link" ? found : absent(path)), size: Buffer.byteLength(src ?? "") };
      const own = args.follow ? { identity: wanted.identity } : wanted;
      return { result: { dest: path, src, ...describe(link, state, own) }, changes };
    }
    if (hardLink)
      return {
        result: { dest: path, src: args.src, ...describe(hardLink.source, "file", wanted), state },
        changes,
      };
    const type = found.type !== "absent" ? found.type : state === "directory" ? state : "file";
    return {
      result: {
        [state === "touch" ? "dest" : "path"]: path,
        ...describe(found, type, wanted),
        size: found.size ?? (type === "file" ? 0 : undefined),
      },
      changes,
    };
  },
});

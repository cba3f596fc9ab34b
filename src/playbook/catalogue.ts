import { dirname, resolve } from "node:path";
import { type Problem, Refusal } from "../base/errors/problem.ts";
import { didYouMean } from "../base/errors/suggest.ts";
import { sortedBy } from "../base/order.ts";
import { unreadableFolder } from "../base/text/file.ts";
import { BUILT_IN, pathFrom, playbookName } from "./paths.ts";
import { Sources } from "./sources.ts";

const YAML_FILE = /^[^.].*\.ya?ml$/;

const siteFolders = () => [resolve("playbooks"), "/etc/runbook/playbooks"];

/** The folders whose playbooks `listPlaybooks` may have missed, each with the reason. */
export function unreadPlaybookFolders(): (Problem & { folder: string })[] {
  // `sudo -u` may leave a user in a working folder that they cannot enter, whose playbooks they do not mean.
  const [here = "", ...others] = siteFolders();
  return (unreadableFolder(dirname(here)) ? others : [here, ...others]).flatMap((folder) => {
    const problem = unreadableFolder(folder);
    return problem ? { ...problem, folder } : [];
  });
}

/** Those of them that are searched before the folder of `file`. */
function unreadFoldersBefore(file: string | undefined): Problem[] {
  const folders = siteFolders();
  const found = folders.indexOf(dirname(file ?? ""));
  return unreadPlaybookFolders().filter(({ folder }) => found < 0 || folders.indexOf(folder) < found);
}

/** Every playbook that has a name, sorted. One in an earlier folder hides a later one of the same name. */
export function listPlaybooks(): { name: string; file: string }[] {
  const sources = new Sources();
  const files = new Map<string, string>();
  for (const folder of [...siteFolders(), BUILT_IN]) {
    for (const entry of sources.list(folder).filter((name) => YAML_FILE.test(name))) {
      const [name, file] = [playbookName(entry), pathFrom(folder, entry)];
      if (!files.has(name) && sources.exists(file)) files.set(name, file);
    }
  }
  return sortedBy(files, ([name]) => name).map(([name, file]) => ({ name, file }));
}

/** The absolute path of a playbook given by its path or its name. */
export function findPlaybook(nameOrPath: string): string {
  const sources = new Sources();
  const path = pathFrom(process.cwd(), nameOrPath);
  const known = listPlaybooks();
  const isPath = nameOrPath.includes("/");
  const named = isPath ? undefined : known.find(({ name }) => name === playbookName(nameOrPath));
  // A bare word is a name first: a stray file of that name must not stand in for the playbook.
  if (named?.name !== nameOrPath && sources.exists(path)) return path;

  // A folder that cannot be read may hold the site's own version, which a later folder's must not stand in for.
  const [unread] = isPath ? [unreadableFolder(dirname(path))] : unreadFoldersBefore(named?.file);
  if (unread)
    throw new Refusal({ message: `cannot look for "${nameOrPath}": ${unread.message}`, hint: unread.hint });
  if (named) return named.file;

  const typedFolder = nameOrPath.slice(0, nameOrPath.lastIndexOf("/") + 1);
  const neighbours = sources
    .list(pathFrom(process.cwd(), typedFolder))
    .filter((name) => YAML_FILE.test(name))
    .map((name) => typedFolder + name);
  const choices = isPath ? neighbours : [...known.map(({ name }) => name), ...neighbours];
  const longer = choices.find((choice) => nameOrPath !== "" && choice.startsWith(nameOrPath));
  throw new Refusal({
    message: `there is no playbook "${nameOrPath}"`,
    hint:
      didYouMean(nameOrPath, choices) ??
      (longer ? `did you mean "${longer}"?` : "runbook list shows the playbooks that have a name"),
  });
}

import { Refusal } from "../../../base/errors/problem.ts";
import { pathFrom } from "../../paths.ts";
import type { Sources } from "../../sources.ts";
import { finderFor } from "./modules.ts";

/** The folder of a collection such as `acme.tools`. Finding it needs no Ansible, so Python's packages are not searched. */
export function findCollection(
  sources: Sources,
  collection: string,
  playbookFolders: string[],
): string | undefined {
  if (!/^\w+\.\w+$/.test(collection) || /^ansible\.(builtin|legacy)$/.test(collection)) return undefined;
  const shared = sources.config?.collectionsPath ?? [
    `${sources.folders.home}/.ansible/collections`,
    "/usr/share/ansible/collections",
  ];
  const candidates = [...playbookFolders.map((folder) => `${folder}/collections`), ...shared].map((folder) =>
    pathFrom(
      folder.replace(/\/ansible_collections$/, ""),
      `ansible_collections/${collection.replace(".", "/")}`,
    ),
  );
  return sources.find(candidates, { folder: true });
}

/** Also among the Python packages of the site's Ansible, which is asked where those are. */
export function installedCollection(sources: Sources, collection: string): string | undefined {
  const finder = finderFor(sources);
  return finder instanceof Refusal ? undefined : finder?.rootOf(collection);
}

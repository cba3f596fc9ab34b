import { dirname, resolve } from "node:path/posix";
import { isMap, isSeq, parseDocument, visit } from "yaml";
import { TaskFailure } from "../../base/task-failure.ts";

/** kubectl reads these relative to the kubeconfig's own folder. */
const FILE_KEYS = new Set(["certificate-authority", "client-certificate", "client-key", "tokenFile"]);

/** The kubeconfig at `path`, with its current context's cluster at `server`. No error quotes the content. */
export function redirect(
  content: Buffer,
  path: string,
  server: string,
): { content: Buffer; previous: string } {
  const document = parseDocument(content.toString());
  const [error] = document.errors;
  if (error) throw new TaskFailure(`${path}:${error.linePos?.[0].line}: this is not valid YAML`);
  const named = (list: string, name: unknown) => {
    const entries = document.get(list);
    return isSeq(entries)
      ? entries.items.filter(isMap).find((entry) => entry.get("name") === name)
      : undefined;
  };
  const context = named("contexts", document.get("current-context"));
  const cluster = named("clusters", context?.getIn(["context", "cluster"]))?.get("cluster");
  if (!isMap(cluster)) throw new TaskFailure(`${path} has no current context that names one of its clusters`);

  const previous = String(cluster.get("server"));
  cluster.set("server", server);
  visit(document, {
    Map(_, map) {
      for (const key of FILE_KEYS) {
        const file = map.get(key);
        if (typeof file === "string" && file !== "") map.set(key, resolve(dirname(path), file));
      }
    },
  });
  return { content: Buffer.from(document.toString({ lineWidth: 0, indentSeq: false })), previous };
}

import { TaskFailure } from "../../../base/errors/task-failure.ts";
import type { HostReader } from "../../../host/reader.ts";
import { outputOf } from "../../../host/replies/output.ts";
import { contentOf, inspectPath } from "../../files/common/paths.ts";
import { curl } from "../../network/curl.ts";
import { type PublicKey, readKeys } from "./openpgp.ts";

async function contentAt(host: HostReader, place: string, checksCertificate: boolean): Promise<Buffer> {
  const path = place.replace(/^file:\/\//, "");
  if (!path.includes("://")) return contentOf(await inspectPath(host, path, { content: true, follow: true }));
  const answer = await host.run(
    curl([
      ["url", place],
      ["no-include", true],
      ["write-out", ""],
      ["fail", true],
      ["location", true],
      ["connect-timeout", 10],
      ["insecure", !checksCertificate],
    ]),
  );
  outputOf(answer, `fetch ${place}`);
  return answer.stdout;
}

export function someKeys(content: Buffer, origin: string): [PublicKey, ...PublicKey[]] {
  const [first, ...rest] = readKeys(content, origin);
  if (!first) throw new TaskFailure(`${origin} holds no key`);
  return [first, ...rest];
}

/** The keys in a file on the host, or at a URL that the host fetches. */
export const keysAt = async (host: HostReader, place: string, checksCertificate: boolean) =>
  someKeys(await contentAt(host, place, checksCertificate), place);

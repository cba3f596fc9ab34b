import type { Shell } from "../../../host/reader.ts";
import { connect } from "../../network/connect.ts";
import { type Installation, portOf } from "./installation.ts";

const addressOf = (url: string) => /\/\/\[?(.*?)\]?(:\d+)?\/?$/.exec(url)?.[1] ?? "";

/**
 * One of a running member's peer URLs that takes no connection. Such a member still serves, over the links that
 * it opens itself. A URL that its settings say it listens at is not tried, since etcd logs each try as a warning.
 */
export async function closedPeerUrl(
  host: Shell,
  urls: string[],
  { listen_peer_urls }: Installation,
  seconds: number,
): Promise<string | undefined> {
  for (const url of urls) {
    const [address, port] = [addressOf(url), portOf(url)];
    const isBound = listen_peer_urls.some(
      (bound) => portOf(bound) === port && [address, "0.0.0.0", "::"].includes(addressOf(bound)),
    );
    if (!isBound && !(await connect(host, { address, port: Number(port), seconds }))) return url;
  }
  return undefined;
}

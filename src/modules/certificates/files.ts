import { dirname, resolve } from "node:path/posix";
import type { YAMLMap } from "yaml";
import { TaskFailure } from "../../base/errors/task-failure.ts";
import { sh } from "../../base/shell.ts";
import type { HostReader } from "../../host/reader.ts";
import { entries, parseAnyKubeconfig, textAt } from "../kubernetes/kubeconfig-file.ts";
import type { Context } from "../module.ts";
import { certificatesIn, type Found } from "./certificate.ts";
import { type HostRecord, ofKind, readRecords } from "./records.ts";

/** What was found, and a sentence for each thing that is there and could not be read. */
export interface Reading {
  found: Found[];
  unreadable: string[];
}

export interface Files extends Reading {
  missing: string[];
  /** The host's time, in seconds. */
  now: number;
  /** How many seconds that is ahead of this machine's. */
  skew: number;
}

export const merge = (readings: Reading[]): Reading => ({
  found: readings.flatMap(({ found }) => found),
  unreadable: readings.flatMap(({ unreadable }) => unreadable),
});

export const unreadable = (sentence: string): Reading => ({ found: [], unreadable: [sentence] });

/** `name` says where the text is from. */
export function readPem(pem: Buffer | string, place: Omit<Found, "x509">, name: string): Reading {
  const all = certificatesIn(pem);
  if (!all?.length) return unreadable(`${name} holds ${all ? "no" : "a damaged"} certificate`);
  return { found: all.map((x509) => ({ x509, ...place })), unreadable: [] };
}

/** Where a kubeconfig's entry keeps a certificate or key: in itself, or in a file. Undefined if it has none. */
export function storeOf(settings: YAMLMap | undefined, key: string, kubeconfig: string) {
  const [data, file] = [textAt(settings, `${key}-data`), textAt(settings, key)];
  if (data) return { data, file: undefined };
  return file ? { data: undefined, file: resolve(dirname(kubeconfig), file) } : undefined;
}

function certificateEntries({ name: source, body }: HostRecord) {
  const { root, cluster, user } = parseAnyKubeconfig(Buffer.from(body, "base64"), source);
  const list = (of: "user" | "cluster", key: string, kind: Found["kind"]) =>
    entries(root, of).flatMap(({ name, settings }) => {
      const store = storeOf(settings, key, source);
      const inUse = settings === user || settings === cluster;
      return store ? { ...store, place: { kind, source, entry: name, inUse } } : [];
    });
  return [
    ...list("user", "client-certificate", "client"),
    ...list("cluster", "certificate-authority", "authority"),
  ];
}

async function readKubeconfigs(host: HostReader, records: HostRecord[], denial: string): Promise<Reading> {
  const broken: Reading[] = [];
  const all = records.flatMap((record) => {
    try {
      return certificateEntries(record);
    } catch (error) {
      if (!(error instanceof TaskFailure)) throw error;
      broken.push(unreadable(error.message));
      return [];
    }
  });
  const named = [...new Set(all.flatMap(({ file }) => file ?? []))];
  const code = sh`for file in ${named}; do pem "$file"; done`;
  const files = named.length > 0 ? await readRecords(host, code, "read the kubeconfigs' files") : [];
  const read = ({ data, file, place }: (typeof all)[number]) => {
    if (file === undefined) return readPem(Buffer.from(data, "base64"), place, place.source);
    const { kind, body = "" } = files.find(({ name }) => name === file) ?? {};
    const name = `${file}, which ${place.source} names,`;
    if (kind === "pem") return readPem(body, place, name);
    return unreadable(`${name} ${kind === "denied" ? denial : "is missing"}`);
  };
  // An entry that is not in use may be left from a cluster that is long gone.
  const readings = all.map((one) => ({ ...read(one), ...(!one.place.inUse && { unreadable: [] }) }));
  return merge([...broken, ...readings]);
}

/** With `~/` expanded. */
async function fromHome(host: HostReader, patterns: string[]): Promise<string[]> {
  const { home } = await host.identity();
  return [...new Set(patterns.map((pattern) => pattern.replace(/^~(?=\/)/, () => home)))];
}

/** One request, and a second if a kubeconfig names files. */
export async function readFiles(
  { host, watch }: Pick<Context, "host" | "watch">,
  paths: string[],
  kubeconfigs: string[],
): Promise<Files> {
  const code = sh`record now '' date +%s
each pem_or_folder ${await fromHome(host, paths)}
each whole ${await fromHome(host, kubeconfigs)}`;
  const began = Math.floor(watch.now());
  const records = await readRecords(host, code, "read the certificates");
  const now = Number.parseInt(ofKind(records, "now")[0]?.body ?? "", 10);
  if (Number.isNaN(now)) throw new TaskFailure("cannot read the host's clock with date");
  // The host read its clock at some time during the request.
  const skew = now - Math.min(Math.max(now, began), Math.ceil(watch.now()));

  const denial = `may not be read${(await host.identity()).uid === 0 ? "" : " by this login: add -b"}`;
  // A folder's .pem file may hold only a key.
  const pems = records.filter(({ kind, body }) => kind === "pem" || (kind === "listed" && body !== ""));
  const reading = merge([
    ...ofKind(records, "denied").map(({ name }) => unreadable(`${name} ${denial}`)),
    ...pems.map(({ name, body }) => readPem(body, { kind: "file", source: name }, name)),
    await readKubeconfigs(host, ofKind(records, "whole"), denial),
  ]);
  return { ...reading, missing: ofKind(records, "missing").map(({ name }) => name), now, skew };
}

import { createReadStream, statSync } from "node:fs";
import { TaskFailure } from "../../base/errors/task-failure.ts";
import { LIMITS } from "../../base/limits.ts";
import { type Command, sh } from "../../base/shell.ts";
import { Unread, Unreadable } from "../../base/values/value.ts";
import { checksum, printBytes } from "../../host/bytes.ts";
import type { Upload } from "../../host/paths/upload.ts";
import { inspectPath } from "../files/common/paths.ts";
import type { Context } from "../module.ts";
import type { CurlOption } from "../network/curl.ts";
import { type Choice, type Listing, listArchive, openFile, openPrinted } from "./archive.ts";
import { fetching, printBody, shownUrl } from "./download.ts";

/** An archive that has been listed, and how its host gets at it. */
export interface Archive extends Listing {
  name: string;
  upload?: Upload;
  /** Opens it on the host. `copy` is where an upload is, and where a download may go. */
  open(copy: string): Command;
}

const onlyInRealRun = (what: string) => new Unread(new Unreadable("unknown", what));

/** An archive of the playbook's is the same for every host, so it is listed once. */
const listings = new Map<string, Promise<Listing>>();

export async function fromPlaybook(
  src: string,
  choice: Choice,
  { source, controller }: Context,
): Promise<Archive> {
  const { path, size, read, contents, sendsVersion } = source(src, "files");
  if (contents()) throw new TaskFailure(`${path} is a folder, and not an archive`);
  const bytes = (size ?? 0) > LIMITS.editedFileBytes ? undefined : read();
  const version = bytes ? checksum(bytes) : statSync(path).ctimeMs;
  const key = JSON.stringify([path, version, choice]);
  // On another machine than the run's own, the bytes come from the run's copy.
  const open = bytes && bytes.length !== size ? openPrinted(printBytes(bytes)) : openFile(path);
  const listing = listings.get(key) ?? listArchive(controller, src, open, choice);
  listings.set(key, listing);
  listing.catch(() => listings.delete(key));
  const listed = await listing;
  if (!bytes) sendsVersion?.(listed.sum);
  const upload = bytes
    ? { size: bytes.length, open: () => [bytes] }
    : { size: size ?? 0, open: () => createReadStream(path, { highWaterMark: 1024 * 1024 }) };
  return { ...listed, name: src, upload, open: openFile };
}

export async function fromUrl(
  url: string,
  checksCertificate: boolean,
  choice: Choice,
  context: Context,
): Promise<Archive> {
  const name = shownUrl(url);
  // To be listed it must be in a file, and a dry run writes none.
  if (context.dryRun) throw onlyInRealRun(`the download of ${name}`);
  const options: CurlOption[] = [
    ...fetching(url, 10),
    ["insecure", !checksCertificate],
    ["netrc-optional", true],
  ];
  const print = printBody(options);
  const listing = await listArchive(context.host, name, openPrinted(print), choice);
  return { ...listing, name, open: (copy) => sh`{ ${print}; } >${copy} && ${openFile(copy)}` };
}

export async function fromHost(src: string, choice: Choice, { host }: Context): Promise<Archive> {
  const { path, type } = await inspectPath(host, src, { follow: true });
  if (type !== "file")
    throw new TaskFailure(`${path} ${type === "absent" ? "does not exist" : "is not a regular file"}`);
  if (host.isPlanned?.(path)) throw onlyInRealRun(`the new content of ${path}`);
  return {
    ...(await listArchive(host, path, openFile(path), choice)),
    name: path,
    open: () => openFile(path),
  };
}

/** A folder, unless it has `content`, `link`, `sameAs` or `fifo`. */
export interface Entry {
  /** One character a byte. */
  content?: string;
  link?: string;
  /** The path that it is a hard link to. */
  sameAs?: string;
  fifo?: true;
  /** The arguments of `mount`, which then covers it. */
  mount?: string[];
  mode?: number;
  owner?: [number, number];
  /** Values are in hex. */
  xattrs?: Record<string, string>;
}

export const SITE = "/srv/site";
export const DISK = `${SITE}/disk`;

const content = "# settings\nPOOL=old\nLIMIT=250\n";
const NOBODY: [number, number] = [65534, 65534];

/** cap_net_bind_service=ep. */
const capability = { "security.capability": `0100000200040000${"0".repeat(24)}` };
/** user::rw-, user:nobody:rw-, group::r--, mask::rw-, other::---. */
const acl = {
  "system.posix_acl_access":
    "02000000 01000600ffffffff 02000600feff0000 04000400ffffffff 10000600ffffffff 20000000ffffffff",
};
/** user::rwx, user:daemon:r-x, group::r-x, mask::r-x, other::---. */
const defaultAcl = {
  "system.posix_acl_default":
    "02000000 01000700ffffffff 0200050001000000 04000500ffffffff 10000500ffffffff 20000000ffffffff",
};
const tags = { "user.origin": "00ff0a41", "user.empty": "" };

/** Each kind of metadata, to be laid out once on each disk. */
function awkward(root: string): Record<string, Entry> {
  return {
    [`${root}/server`]: { content, mode: 0o755, xattrs: capability },
    [`${root}/set-id`]: { content, mode: 0o6755, owner: [1, 1] },
    [`${root}/acl.conf`]: { content, xattrs: acl },
    [`${root}/tagged.conf`]: { content, mode: 0o440, owner: NOBODY, xattrs: tags },
    [`${root}/twin`]: { content, mode: 0o750, xattrs: { ...capability, ...tags } },
    [`${root}/other-twin`]: { sameAs: `${root}/twin` },
    // This file is older than its folder's default ACL, and so has none.
    [`${root}/shared/older.conf`]: { content, mode: 0o640 },
    [`${root}/shared`]: { mode: 0o2775, owner: [0, 1], xattrs: defaultAcl },
    [`${root}/tree`]: { mode: 0o1777, xattrs: tags },
    [`${root}/tree/deep/server`]: { content, mode: 0o4711, xattrs: { ...capability, ...acl } },
    [`${root}/tree/deep/left`]: { content, owner: NOBODY },
    [`${root}/tree/right`]: { sameAs: `${root}/tree/deep/left` },
    [`${root}/tree/pipe`]: { fifo: true },
    [`${root}/tree/up`]: { link: "../acl.conf" },
    [`${root}/outside`]: { content },
    [`${root}/tree/inside`]: { sameAs: `${root}/outside` },
  };
}

/** What file tasks may do anything to, in the order in which it is made. */
export const sitePaths: Record<string, Entry> = {
  [`${SITE}/plain.conf`]: { content },
  [`${SITE}/crlf.conf`]: { content: content.replaceAll("\n", "\r\n") },
  [`${SITE}/unended.conf`]: { content: content.trimEnd() },
  [`${SITE}/latin1.conf`]: { content: `# caf\xe9\n${content}` },
  [`${SITE}/empty.conf`]: { content: "", mode: 0 },
  [`${SITE}/-it's "odd" *é\\.conf`]: { content },
  [`${SITE}/two\nlines `]: { content },
  ...awkward(SITE),
  [`${SITE}/to-file`]: { link: "plain.conf" },
  [`${SITE}/to-other-disk`]: { link: `${DISK}/server` },
  [`${SITE}/to-folder`]: { link: "shared" },
  [`${SITE}/dangling`]: { link: "nowhere" },
  [DISK]: { mount: ["-t", "tmpfs", "-o", "mode=755", "second"] },
  ...awkward(DISK),
  [`${SITE}/holder/bound.conf`]: { content: "", mount: ["--bind", "/srv/volumes/one.conf"] },
  [`${SITE}/holder/bound`]: { mount: ["--bind", "/srv/volumes/folder"] },
  [`${SITE}/holder/bound/inner.conf`]: { content, xattrs: acl },
  [`${SITE}/holder/beside.conf`]: { content },
};

/** What `get_url` and `unarchive` take. No task changes it. */
export const DOWNLOADS = "/opt/downloads";
export const MAKE_DOWNLOADS = `mkdir -p ${DOWNLOADS}/app/lib; cd ${DOWNLOADS}
echo POOL=small >small; { echo POOL=large; seq 200000; } >large
echo POOL=one >app/app.conf; echo one >app/lib/one; ln app/lib/one app/twin; ln -s lib/one app/link; tar -cf v1.tar app
echo POOL=two >app/app.conf; echo two >app/lib/two; ln -sf lib/two app/link; chmod 750 app/lib; tar -cf v2.tar app`;

export const LEDGER = "/srv/work/ledger";
export const QUEUE = "/srv/work/queue";
/** What only `no_log` tasks read, in the vault and in the names of the queue's files. */
export const WITHHELD = "k9withheld";

/** What only particular tasks touch, and the sources of the bind mounts. */
export const workPaths: Record<string, Entry> = {
  "/srv/volumes/one.conf": { content, mode: 0o640, xattrs: tags },
  "/srv/volumes/folder": {},
  [LEDGER]: { content: "A line that an undo made twice would cut into.\n" },
  "/srv/work/limit.conf": { content },
  "/srv/work/live": { content },
  "/srv/work/vault": { content: `${WITHHELD}-first\n`, mode: 0o600 },
  "/srv/work/sysctl.conf": { content: "# tuned\r\nnet.core.somaxconn = 1024" },
  "/srv/work/done": {},
  "/srv/work/fstab": { content: "# table\r\nproc /proc proc defaults 0 0" },
  "/srv/work/queue.ini": { content: "[pool]\n; size = 1\nname = a\n" },
  ...Object.fromEntries([1, 2, 3].map((number) => [`${QUEUE}/${WITHHELD}-${number}`, { content }])),
};

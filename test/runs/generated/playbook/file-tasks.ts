import { DOWNLOADS, SITE } from "../host/paths.ts";
import type { Draft, Task, Writer } from "./draft.ts";

/** The playbook's own files, by their path beside it. */
export const SOURCES = {
  "files/bundle/top.conf": "POOL=bundled\n",
  "files/bundle/inner/low.conf": "POOL=bundled",
  "files/append.sh": '#!/bin/sh\necho "$1" >> "$2"\n',
  "templates/pool.j2": "POOL={{ pool }}\n{% for n in [1, 2] %}\nSLOT{{ n }}=on\n{% endfor %}\n",
};

function attributes({ dice }: Draft, share: number) {
  return {
    ...dice.maybe(share, { mode: dice.pick(["0600", "0644", "0755", "4755", "2750", "g+w", "u=rwX,go="]) }),
    ...dice.maybe(share, { owner: dice.pick(["nobody", "daemon", "root"]) }),
    ...dice.maybe(share / 2, { group: dice.pick(["nogroup", "daemon"]) }),
  };
}

const someAttributes = (draft: Draft) => ({
  ...draft.dice.pick([{ mode: "0700" }, { owner: "nobody" }, { group: "daemon" }]),
  ...attributes(draft, 0.3),
});

/** The ways to change the text of a file of `KEY=value` lines. */
const EDITS: ((draft: Draft, path: string, more: object) => Task)[] = [
  (draft, path, more) => ({ lineinfile: { path, regexp: "^POOL", line: `POOL=${draft.value()}`, ...more } }),
  (draft, path, more) => ({
    lineinfile: { path, line: "{{ item.key }}={{ item.value }}", ...more },
    loop: ["ONE", "TWO"].map((key) => ({ key, value: draft.value() })),
  }),
  (_, path, more) => ({ lineinfile: { path, regexp: "^POOL", state: "absent", ...more } }),
  // Made twice, this would show.
  (draft, path, more) => ({
    replace: { path, regexp: "^POOL=", replace: `POOL=${draft.number()}`, ...more },
  }),
  (draft, path, more) => ({ blockinfile: { path, block: `A=${draft.value()}\nB=2\n`, ...more } }),
  (draft, dest, more) => ({ copy: { dest, content: `POOL=${draft.value()}\n`, ...more } }),
  (draft, dest, more) => ({ template: { dest, src: "pool.j2", ...more }, vars: { pool: draft.value() } }),
];

export const editText = (draft: Draft, path: string, more = {}) => draft.dice.pick(EDITS)(draft, path, more);

const edit: Writer = (draft) =>
  editText(draft, draft.paths.pick("file"), {
    ...attributes(draft, 0.15),
    ...draft.dice.maybe(0.1, { validate: "test -f %s" }),
  });

const newFile = (draft: Draft) => draft.paths.add(draft.newPath(), "file");

const create: Writer = (draft) => ({
  copy: { dest: newFile(draft), content: `POOL=${draft.value()}`, ...attributes(draft, 0.3) },
});

const createSeveral: Writer = (draft) => ({
  lineinfile: { path: "{{ item }}", line: "POOL=made", create: true },
  loop: [newFile(draft), newFile(draft)],
});

const copyTree: Writer = (draft) => ({
  copy: { src: draft.dice.pick(["bundle", "bundle/"]), dest: `${draft.newPath()}/` },
});

const copyOnHost: Writer = (draft) => ({
  copy: { src: draft.paths.pick("file"), dest: newFile(draft), remote_src: true, mode: "preserve" },
});

const download: Writer = (draft) => {
  const dest = draft.dice.chance(0.5) ? newFile(draft) : draft.paths.pick("file");
  const url = `file://${DOWNLOADS}/${draft.dice.pick(["small", "large"])}`;
  return { get_url: { url, dest, force: true, ...attributes(draft, 0.2) } };
};

/** The folder is new or has an earlier version, so the archive never meets a link where it has a folder. */
const unpack: Writer = (draft) => {
  const { paths, dice } = draft;
  const dest = paths.pick("folder");
  const top = `unpacked-${draft.number()}`;
  const version = (number: number) => ({
    unarchive: {
      ...{ src: `${DOWNLOADS}/v${number}.tar`, dest, remote_src: true },
      extra_opts: [`--transform=s/^app/${top}/`],
      ...attributes(draft, 0.15),
    },
  });
  paths.add(`${dest}/${top}`, "folder");
  const file = paths.add(`${dest}/${top}/app.conf`, "file");
  return [
    version(1),
    ...(dice.chance(0.4) ? [editText(draft, file)] : []),
    ...(dice.chance(0.6) ? [version(2)] : []),
  ];
};

const setAttributes: Writer = (draft) => ({
  file: { path: draft.paths.pick("file", "folder"), ...someAttributes(draft) },
});

const setAttributesBelow: Writer = (draft) => {
  const path = draft.paths.pickRemovable("folder");
  return path && { file: { path, recurse: true, ...someAttributes(draft) } };
};

const makeFolders: Writer = (draft) => {
  const path = draft.paths.add(draft.newPath(), "folder");
  const deepest = draft.dice.chance(0.5) ? draft.paths.add(`${path}/deeper`, "folder") : path;
  return { file: { path: deepest, state: "directory", ...attributes(draft, 0.4) } };
};

const touch: Writer = (draft) => ({
  file: { path: draft.dice.chance(0.5) ? newFile(draft) : draft.paths.pick("file"), state: "touch" },
});

const link: Writer = (draft) => {
  const { paths, dice } = draft;
  const src = dice.chance(0.3) ? `${SITE}/nowhere` : paths.pickRemovable("file", "folder");
  const path = dice.chance(0.3) ? draft.newPath() : paths.pickRemovable("link", "file");
  if (path === src) return undefined;
  return { file: { path: paths.add(path, "link", src), src, state: "link", force: true, follow: false } };
};

const remove: Writer = ({ paths, dice }) => {
  const path = dice.chance(0.4)
    ? paths.pickRemovable("folder")
    : paths.pickRemovable("file", "link", "other");
  return path && { file: { path: paths.remove(path), state: "absent" } };
};

/** Something else takes the place of what is removed. */
const swap: Writer = (draft) => {
  const { paths, dice } = draft;
  const path = paths.remove(paths.pickRemovable("file", "folder", "link"));
  return [
    { file: { path, state: "absent" } },
    dice.chance(0.5)
      ? { file: { path: paths.add(path, "folder"), state: "directory" } }
      : { copy: { dest: paths.add(path, "file"), content: `POOL=${draft.value()}\n` } },
  ];
};

const temporary: Writer = (draft) => {
  const number = draft.number();
  const state = draft.dice.pick(["file", "directory"]);
  const dest = `{{ scratch${number}.path }}${state === "file" ? "" : "/inner"}`;
  return [
    {
      tempfile: { path: draft.paths.pick("folder"), prefix: `scratch-${number}.`, state },
      register: `scratch${number}`,
    },
    { copy: { dest, content: draft.value() } },
  ];
};

/** The runner's machine is the host itself, so the copy is compared too. */
const fetch: Writer = (draft) => ({
  fetch: { src: draft.paths.pick("file"), dest: `/srv/work/fetched/${draft.number()}/copy`, flat: true },
});

/** A resume that read the value again would find the edit in it. */
const keepEarlierValue: Writer = (draft) => {
  const [path, name] = [draft.paths.pick("file"), `earlier${draft.number()}`];
  return [
    { stat: { path, follow: true }, register: name },
    editText(draft, path),
    { copy: { dest: newFile(draft), content: `SIZE={{ ${name}.stat.size }}\n` } },
  ];
};

export const fileWriters: Writer[] = [
  ...[edit, edit, edit, edit, edit, create, createSeveral, copyTree, copyOnHost, download, unpack],
  ...[setAttributes, setAttributes, setAttributes, setAttributesBelow, makeFolders, touch, link, link],
  ...[remove, remove, remove, swap, temporary, fetch, keepEarlierValue],
];

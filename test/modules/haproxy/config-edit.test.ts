import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { TaskFailure } from "../../../src/base/errors/task-failure.ts";
import { editConfig, type Wish } from "../../../src/modules/haproxy/config/edit.ts";
import { backends, raiseServers } from "./generated-config.ts";

const edited = (file: string, wish: Partial<Wish> = {}) =>
  editConfig(Buffer.from(file, "latin1"), { ...raiseServers, ...wish }).content.toString("latin1");

/** In `marked`, `[old|new]` stands for what the edit should change. A second edit must change nothing. */
function expectEdit(marked: string, wish?: Partial<Wish>) {
  const side = (which: string) => marked.replace(/\[([^|\]]*)\|([^\]]*)\]/g, which);
  expect(edited(side("$1"), wish)).toBe(side("$2"));
  expect(edited(side("$2"), wish)).toBe(side("$2"));
}

describe("a server's limit", () => {
  test.each(
    Object.entries({
      "is not that of global, defaults, another backend or a comment": `global
  maxconn 250
defaults
  maxconn 250
backend k8s-api-old
  default-server maxconn 250
  server a a:1
backend k8s-api # maxconn 250
  # default-server maxconn 250
  default-server inter 10s maxconn [250|2500] maxqueue 250 # maxconn 250
  server a a:1 check
  server b b:1 check
backend etcd
  server a a:1 maxconn 250
`,
      "is raised on a server line that wins over default-server": `backend k8s-api
  default-server maxconn [250|2500]
  server a a:1
  server b b:1 maxconn [100|2500] check
`,
      "is raised on the default-server line that is in effect": `backend k8s-api
  default-server maxconn 100
  default-server maxconn [250|2500]
  default-server inter 2s
  server a a:1
  default-server maxconn [300|2500]
  server b b:1
  default-server maxconn 400
`,
      "is the last one on its line": "backend k8s-api\n server a a:1 maxconn 1 maxconn [2|2500]\n",
      "stays if it is higher, 0 or unset": `backend k8s-api
  server a a:1 maxconn 9000
  server b b:1 maxconn 0
  server c c:1
  server d d:1 maxconn [9|2500]
`,
      "is overridden, not edited, if it comes from defaults": `defaults
  default-server maxconn 250
backend k8s-api
  server a a:1 check[| maxconn 2500]  # first
`,
      "is not inherited from an earlier defaults section":
        "defaults\n default-server maxconn 1\ndefaults\nbackend k8s-api\n server a a:1\n",
      "is inherited from a named defaults section":
        "defaults x\n default-server maxconn 1\ndefaults y\nbackend k8s-api from x\n server a a:1[| maxconn 2500]\n",
      "is not a name that happens to be maxconn":
        "backend k8s-api\n server maxconn a:1 maxconn [5|2500] cookie maxconn weight 7\n",
      "is found past quotes and escapes": `backend "k8s-api"
  server a a:1 agent-send "# maxconn 1" cookie a\\ \\#b 'maxconn' ["250"|2500]
`,
      "is found in a listen section, and on a template":
        "listen k8s-api\n server-template s 3 a:1 maxconn [5|2500]\n",
      "is edited among CRLF, tabs and Latin-1, with no final line break":
        "# caf\xe9\r\nbackend\tk8s-api\r\n\tserver a a:1\tmaxconn\t[250|2500]\r\n# \xa0",
    }),
  )("%s", (_, marked) => expectEdit(marked));

  test("of one server leaves the line that it shares with others", () => {
    const file = "backend k8s-api\n default-server maxconn 5\n server a a:1\n server b b:1[| maxconn 2500]\n";
    expectEdit(file, { server: "b" });
  });

  test("is lowered without raise_only", () => {
    expectEdit("backend k8s-api\n server a a:1 maxconn [9000|2500]\n", { raise_only: false });
  });
});

test("a keyword with no value is added once", () => {
  const wish = { server: "b", setting: "disabled", value: undefined, raise_only: false };
  expectEdit("backend k8s-api\n server a a:1 check\n server b b:1 check[| disabled] # slow\n", wish);
});

test("a keyword is added after the opposite that would win over it", () => {
  const wish = { server: "a", setting: "disabled", value: undefined, raise_only: false };
  expectEdit("backend k8s-api\n server a a:1 disabled enabled[| disabled]\n", wish);
});

describe("a section's setting", () => {
  const timeout = { section: "frontend *", server: undefined, setting: "timeout client", value: "500000" };

  test("is compared as a time, and told from other timeouts", () => {
    const file = `frontend a
  timeout client-fin 1s
  timeout client [50s|500000]
frontend b
  timeout client 10m
frontend c
backend d
  timeout server 50000
`;
    expectEdit(file, timeout);
  });

  test("gets a line of its own, in the file's style, if it comes from defaults", () => {
    expectEdit(
      "defaults\r\n\ttimeout client 50000\r\nfrontend a # x\r\n[|\ttimeout client 500000\r\n]\tbind :1\r\n",
      timeout,
    );
  });

  test("can be edited in defaults itself", () => {
    expectEdit("defaults\n timeout client [50000|500000]\nfrontend a\n", { ...timeout, section: "defaults" });
  });

  test("may have several words", () => {
    const wish = { server: undefined, setting: "balance", value: "roundrobin", raise_only: false };
    expectEdit("backend k8s-api\n balance [url_param id|roundrobin] # was\n", wish);
  });

  test("reports what was in effect", () => {
    const file = Buffer.from("defaults\n timeout client 1m\nfrontend a\nfrontend b\n timeout client 50s\n");
    expect(editConfig(file, { ...raiseServers, ...timeout })).toMatchObject({
      before: { "frontend a": "1m", "frontend b": "50s" },
      lowest: 50_000,
    });
  });
});

test.each([
  [
    "backend rgw-backend\n server a a:1\n",
    'haproxy.cfg has no section "backend k8s-api"; it has: backend rgw-backend',
  ],
  ["backend k8s-apy\n", 'did you mean "backend k8s-apy"?'],
  ["backend k8s-api\n", 'has no server "*"'],
  ['backend k8s-api\n server a a:1 maxconn "${MAX}"\n', "haproxy.cfg:2: cannot tell whether maxconn ${MAX}"],
  ["backend k8s-api\n.if 0\n default-server maxconn 1\n.endif\n server a a:1\n", "haproxy.cfg:3: maxconn of"],
  ["backend k8s-api\n server a a:1 maxconn\n", "haproxy.cfg:2: cannot tell"],
])("%j is refused", (file, message) => {
  expect(() => edited(file)).toThrow(message);
});

describe("any generated file", () => {
  const seeded = { seed: 20_250, numRuns: 500 };

  test("has exactly its low limits raised, and is then left alone", () => {
    fc.assert(
      fc.property(backends, ({ file, limits }) => {
        const first = editConfig(file, raiseServers);
        const second = editConfig(first.content, raiseServers);
        const numbers = ({ before }: typeof first) => Object.values(before).map(Number);
        expect(numbers(first)).toEqual(limits);
        expect(numbers(second)).toEqual(limits.map((limit) => limit && Math.max(limit, 2500)));
        expect(second.content).toEqual(first.content);
      }),
      seeded,
    );
  });

  test("keeps every byte but the values of the backend's maxconn", () => {
    const apartFromLimits = (file: Buffer) =>
      file
        .toString("latin1")
        .replace(/^backend k8s-api\s.*?(?=^backend)/ms, (section) =>
          section.replace(/^[^#\n]*/gm, (code) => code.replace(/[ \t]+maxconn[ \t]+\d+/g, "")),
        );
    fc.assert(
      fc.property(backends, ({ file }) => {
        expect(apartFromLimits(editConfig(file, raiseServers).content)).toBe(apartFromLimits(file));
      }),
      seeded,
    );
  });

  test("is edited or refused in words, however it is damaged", () => {
    const damage = fc.array(fc.tuple(fc.nat(), fc.constantFrom(..."\"'\\#\n\r\0 .\xff")), { maxLength: 6 });
    fc.assert(
      fc.property(backends, damage, ({ file }, hits) => {
        const damaged = Buffer.from(file);
        for (const [at, byte] of hits) damaged[at % damaged.length] = byte.charCodeAt(0);
        try {
          const lines = (bytes: Buffer) => bytes.toString("latin1").split("\n").length;
          expect(lines(editConfig(damaged, raiseServers).content)).toBe(lines(damaged));
        } catch (error) {
          if (!(error instanceof TaskFailure)) throw error;
        }
      }),
      seeded,
    );
  });
});

test("each of 20,000 servers is edited", () => {
  const file = (limit: number) =>
    `backend k8s-api\n${Array.from({ length: 20_000 }, (_, n) => `  server s${n} a:1 maxconn ${limit}\n`).join("")}`;
  expect(edited(file(250)) === file(2500)).toBe(true);
});

import { randomUUID } from "node:crypto";
import { Exit, messageOf, Refusal } from "../../src/base/errors/problem.ts";
import { ifKnown } from "../../src/engine/host-error.ts";
import { footprintOf } from "../../src/journal/history/footprint.ts";
import { overviewOf } from "../../src/journal/history/overview.ts";
import { newestFirst, spanOf, spanOfId } from "../../src/journal/history/span.ts";
import { routesOf } from "../../src/journal/history/store.ts";
import { decodeLines, encodeLine } from "../../src/journal/lines.ts";
import { replay } from "../../src/journal/state.ts";

/** A stand-in for the disk that holds the runs. Journals are kept as the bytes that a disk would have. */
export class MemoryStore {
  location = "memory";
  driver = randomUUID().slice(-12);
  /** By id: `{ journal, synced, copies, held }`, where `synced` is how many of the journal's bytes are safe. */
  runs = new Map();
  private gone = new Map();
  /** Called before each sync, and around each append. A test may throw from them, or damage the journal. */
  beforeWrite = () => {};
  afterAppend = (_run) => {};
  /** A disk that only says that it has synced. */
  lies = false;

  ids() {
    return [...this.runs.keys()].sort().reverse();
  }

  spans() {
    const span = (id) => ifKnown(() => spanOf(this.read(id).state)) ?? spanOfId(id);
    return this.ids()
      .map((run) => ({ run, ...span(run) }))
      .sort(newestFirst);
  }

  overview(id) {
    return overviewOf(id, this.read(id).state);
  }

  has(id) {
    return this.runs.has(id);
  }

  footprint(id) {
    return footprintOf(this.read(id).state, this.overview(id));
  }

  read(id) {
    const decoded = decodeLines(this.runs.get(id).journal, "journal");
    return { ...decoded, state: replay(decoded.events) };
  }

  readCopy(id, name) {
    const text = this.runs.get(id).copies[name];
    if (text === undefined) throw new Refusal({ message: `cannot read the run's copy of its ${name}` });
    return JSON.parse(text);
  }

  journalBytes(id) {
    return this.runs.get(id).journal.length;
  }

  readBytes(id, from, count) {
    return this.runs.get(id).journal.subarray(from, from + count);
  }

  readCopies(id) {
    const { site: _, ...copies } = this.runs.get(id).copies;
    return copies;
  }

  adopt(id, { journal, copies }, site) {
    const run = this.runs.get(id);
    if (run?.held) throw new Refusal({ message: "it is being driven" }, Exit.held);
    const note = run ? run.copies.site : JSON.stringify(site);
    this.runs.set(id, { journal, synced: journal.length, copies: { ...copies, site: note } });
  }

  keepBeside(id, files) {
    this.runs.get(id).beside = files;
    return "beside";
  }

  discard(id) {
    if (!this.runs.get(id).held) this.runs.delete(id);
  }

  create(id, started, copies, site) {
    const texts = Object.entries({ ...copies, ...(site && { site }) }).map(([name, json]) => [
      name,
      JSON.stringify(json),
    ]);
    this.runs.set(id, { journal: Buffer.from(encodeLine(started, 1)), copies: Object.fromEntries(texts) });
    return this.open(id);
  }

  open(id) {
    const run = this.runs.get(id);
    if (run.held)
      throw new Refusal({ message: `run ${id} is being driven by another runbook process` }, Exit.held);
    let { state, lines, length } = this.read(id);
    Object.assign(run, { journal: run.journal.subarray(0, length), synced: length, held: true });
    const journal = {
      append: (event) => {
        this.beforeWrite();
        run.journal = Buffer.concat([run.journal, Buffer.from(encodeLine(event, ++lines))]);
        this.afterAppend(run);
      },
      sync: async () => {
        this.beforeWrite();
        if (!this.lies) run.synced = run.journal.length;
      },
      close() {},
    };
    const save = (name, json) => {
      this.beforeWrite();
      run.copies[name] = JSON.stringify(json);
    };
    return {
      id,
      state,
      journal,
      driver: this.driver,
      save,
      close: () => Object.assign(run, { held: false }),
    };
  }

  unwritable(error) {
    return new Refusal(
      { message: `cannot write the journal: ${messageOf(error)}`, hint: "make room" },
      Exit.failed,
    );
  }

  retire({ run, schedule }) {
    if (this.runs.get(run).held) return false;
    const inventory = this.readCopy(run, "inventory");
    this.gone.set(run, { run, schedule, routes: routesOf(this.read(run).state), inventory });
    return this.runs.delete(run);
  }

  retired() {
    return [...this.gone.values()];
  }

  retiredInventory(run) {
    return this.gone.get(run)?.inventory;
  }

  shrink({ run, routes }) {
    if (routes.length === 0) this.gone.delete(run);
    else this.gone.get(run).routes = routes;
  }

  removeDrafts() {}

  saveIndex() {}

  /** All that is stored, as text. */
  text() {
    return [...this.runs.values()]
      .flatMap(({ journal, copies }) => [`${journal}`, ...Object.values(copies)])
      .join("\n");
  }
}

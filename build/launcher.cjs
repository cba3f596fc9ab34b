#!/usr/bin/env node
// Starts the chunks that bundle.js writes beside this file. Compiling them is half of a short run's time,
// so it uses the byte code that the build left, if this is the Node that made it.
const { existsSync, readFileSync, statSync } = require("node:fs");
const { join } = require("node:path");
const { Script } = require("node:vm");

/** V8 refuses another version's byte code, but may take that of another processor or build. */
const byteCodeFolder = ["node", process.versions.node, process.arch, statSync(process.execPath).size].join("-");

const chunks = new Map();

function load(name) {
  if (!/^\.\/[\w-]+\.js$/.test(name)) return require(name);
  if (!chunks.has(name)) {
    const [filename, byteCode] = [join(__dirname, name), join(__dirname, byteCodeFolder, `${name}.bin`)];
    const cachedData = existsSync(byteCode) ? readFileSync(byteCode) : undefined;
    const script = new Script(readFileSync(filename, "utf8"), { filename, cachedData });
    chunks.set(name, { exports: {} });
    script.runInThisContext()(chunks.get(name), load, __dirname, filename);
  }
  return chunks.get(name).exports;
}

if (require.main === module) load("./main.js");
else module.exports = { byteCodeFolder };

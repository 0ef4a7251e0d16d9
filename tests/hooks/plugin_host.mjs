// Usage: node plugin_host.mjs STORY LOADER...
// Loads extensions as pi does, and runs STORY: the body of an async function of `emit`, `ctx` and `load`.
// Prints what that returns, and what the user was told.

import { pathToFileURL } from "node:url";

const [story, ...loaders] = process.argv.slice(2);
const told = [];
let handlers = [];

const ctx = {
  cwd: process.cwd(),
  mode: "tui",
  hasUI: true,
  ui: { notify: (text) => told.push(text), confirm: async () => false },
  sessionManager: { getSessionId: () => "one", getSessionFile: () => undefined, getEntries: () => [] },
};

async function load() {
  handlers = [];
  for (const loader of loaders) {
    const extension = await import(pathToFileURL(loader).href);
    await extension.default({ on: (type, handler) => handlers.push({ type, handler }) });
  }
}

/** What the last handler with an answer said. An exception is let through: pi would refuse the call. */
async function emit(type, fields) {
  let answer = null;
  for (const each of handlers.filter((entry) => entry.type === type)) {
    answer = (await each.handler({ type, ...fields }, ctx)) ?? answer;
  }
  return answer;
}

await load();
const AsyncFunction = load.constructor;
const result = await new AsyncFunction("emit", "ctx", "load", story)(emit, ctx, load);
console.log(JSON.stringify({ result, told, pid: process.pid }));

// What hud's plugins share: handing a client's events to the shell hooks beside this file. It runs inside the
// client, on Node or Bun, so nothing here throws, prints, waits without a limit or keeps the client alive.

import { spawn } from "node:child_process";
import { existsSync } from "node:fs";

const RECORDING_HOOKS = { SessionStart: "session-start", SessionEnd: "cleanup" };
const EDIT_CHECKS = ["lint-changed", "typecheck-changed", "test-changed"];
const END_OF_ANSWER = "\n.\n"; // from relay.sh
const FLUSH_MS = 2000;
const MAX_QUEUED_BYTES = 32 << 20;
const MAX_QUEUED_EVENTS = 10_000;
const MAX_EVENT_CHARS = 16 << 20; // of a recorded one; past that, its long strings are cut
const CUT_STRING_CHARS = 64 << 10;
const MAX_REPLY_CHARS = 1 << 20;

// hud may be loaded twice in one client: from two scopes, or by `hud run`. By client, hook and session.
const owners = (globalThis[Symbol.for("hud.owners")] ??= new Map());

/** `install` comes from the loader: the hooks' folder, and the seconds that each installed hook may take. */
export function connect(agent, install) {
  return new Connection(agent, install);
}

class Connection {
  /** Gets what the user should be told. */
  onMessage = () => {};
  /** Set it to false before the first event where the client draws no screen: no pane then opens. */
  isAttended = true;

  constructor(agent, { folder, hooks }) {
    this.agent = agent;
    this.folder = folder;
    this.hooks = hooks;
    this.openedAt = process.hrtime.bigint();
    this.closedAt = undefined;
    this.relay = new Relay(
      () => this.#startRelay(),
      (output) => this.#read(output),
    );
  }

  wants(hook) {
    return Object.hasOwn(this.hooks, hook);
  }

  /** A client takes a handler's exception for a refusal, or shows it. */
  safely(handler) {
    return async (...args) => {
      try {
        return await handler(...args);
      } catch {
        return undefined;
      }
    };
  }

  /** Returns at once. Events arrive in the order in which they were given. */
  record(name, fields) {
    try {
      const hook = RECORDING_HOOKS[name] ?? "capture-event";
      if (this.#claims(hook, fields)) {
        this.relay.send(hook, shortened(envelope(name, fields)), this.hooks[hook]);
      }
    } catch {
      // The event is lost, and the client goes on.
    }
  }

  async checkpoint(name, fields, signal) {
    await this.#run("create-checkpoint", name, fields, { signal });
  }

  /** The reason to refuse the call with, or "". `confirm` puts a question to the user, if one is there. */
  async guard(fields, confirm, signal) {
    const variables = { HUD_CAN_ASK: confirm ? "1" : "0" };
    const reply = await this.#run("guard", "PreToolUse", fields, { signal, variables });
    if (reply.decision === "ask") {
      const isAllowed = await this.safely(confirm)(reply.reason);
      return isAllowed ? "" : `The user declined this call. ${reply.reason}`;
    }
    return reply.decision === "deny" ? reply.reason : "";
  }

  /** What the model should be told of an edit, or "". */
  async checkEdit(fields, signal) {
    const runs = EDIT_CHECKS.map((hook) => this.#run(hook, "PostToolUse", fields, { signal }));
    return findings(await Promise.all(runs));
  }

  /** Why the agent should not stop yet, or "". */
  async checkProject(fields, signal) {
    return findings([await this.#run("test-project", "Stop", fields, { signal })]);
  }

  flush() {
    return this.relay.flush();
  }

  async close() {
    this.closedAt = process.hrtime.bigint();
    await this.relay.flush();
    this.relay.stop();
  }

  /** The first connection that asks gets a session's hook, and keeps it until the client loads its plugins anew. */
  #claims(hook, fields) {
    if (!this.wants(hook)) return false;
    const key = `${this.agent} ${hook} ${fields.session_id}`;
    const owner = owners.get(key);
    if (owner && !(owner.closedAt < this.openedAt)) return owner === this;
    owners.set(key, this);
    return true;
  }

  #startRelay() {
    const script = `${this.folder}/relay.sh`;
    if (!existsSync(script)) throw new Error("hud is gone");
    return startShell([script, this.agent], { HUD_ATTENDED: this.isAttended ? "1" : "0" });
  }

  /** One of the Python hooks. Its reply is empty if it has none or fails. */
  async #run(hook, name, fields, options) {
    const script = `${this.folder}/run-hook.sh`;
    try {
      if (!this.#claims(hook, fields) || !existsSync(script)) return {};
      const payload = toJson(envelope(name, fields));
      const output = await runShell([script, this.agent, hook], payload, this.hooks[hook], options);
      return this.#read(output);
    } catch (error) {
      if (hook === "guard" && !options.signal?.aborted) {
        this.#tell(`hud's guard could not run (${error?.message}), so this call was NOT checked. Run: hud doctor`);
      }
      return {};
    }
  }

  #read(output) {
    const reply = parseReply(output);
    if (typeof reply.systemMessage === "string") this.#tell(reply.systemMessage);
    return typeof reply.reason === "string" ? reply : {};
  }

  #tell(message) {
    this.safely(this.onMessage)(message);
  }
}

/** The queue in front of relay.sh. Starting a process holds up a large client for milliseconds, so it is done once. */
class Relay {
  #queue = [];
  #queuedBytes = 0;
  #shell;
  #timer; // runs while the shell has the first event of the queue
  #waitingForEmpty = [];

  constructor(startRelay, onOutput) {
    this.startRelay = startRelay;
    this.onOutput = onOutput;
  }

  send(hook, json, seconds) {
    const payload = Buffer.from(json);
    const isFull = this.#queue.length >= MAX_QUEUED_EVENTS || this.#queuedBytes >= MAX_QUEUED_BYTES;
    if (isFull) return;
    this.#queue.push({ hook, payload, seconds });
    this.#queuedBytes += payload.length;
    if (this.#queue.length === 1) this.#sendFirst();
  }

  flush() {
    if (this.#queue.length === 0) return Promise.resolve();
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, FLUSH_MS); // this alone keeps the client alive meanwhile
      this.#waitingForEmpty.push(() => {
        clearTimeout(timer);
        resolve();
      });
    });
  }

  /** Drops what is left. A later event starts another shell. */
  stop() {
    const shell = this.#shell;
    this.#shell = undefined;
    if (this.#queue.length > 0) kill(shell);
    shell?.stdin?.destroy();
    clearTimeout(this.#timer);
    this.#queue = [];
    this.#queuedBytes = 0;
    this.#tellEmpty();
  }

  #sendFirst() {
    const { hook, payload, seconds } = this.#queue[0];
    try {
      this.#shell ??= this.#start();
      this.#shell.stdin.write(Buffer.concat([Buffer.from(`${hook} ${payload.length}\n`), payload]));
      this.#timer = setTimeout(() => this.stop(), seconds * 1000);
      this.#timer.unref();
    } catch {
      this.stop();
    }
  }

  #start() {
    const shell = this.startRelay();
    const onEnd = () => {
      if (this.#shell === shell) this.stop();
    };
    shell.on("error", onEnd).on("exit", onEnd);
    let output = "";
    shell.stdout.on("data", (text) => {
      output = (output + text).slice(-MAX_REPLY_CHARS);
      if (this.#shell !== shell || !output.endsWith(END_OF_ANSWER)) return;
      this.onOutput(output.slice(0, -END_OF_ANSWER.length));
      output = "";
      this.#goOn();
    });
    for (const handle of [shell, shell.stdin, shell.stdout]) handle.unref?.();
    return shell;
  }

  #goOn() {
    clearTimeout(this.#timer);
    this.#queuedBytes -= this.#queue.shift()?.payload.length ?? 0;
    if (this.#queue.length > 0) this.#sendFirst();
    else this.#tellEmpty();
  }

  #tellEmpty() {
    for (const resolve of this.#waitingForEmpty.splice(0)) resolve();
  }
}

/** In a session of its own, so that the terminal's signals pass it by, and `kill` reaches all that it starts. */
function startShell(args, variables) {
  const env = { ...process.env, ...variables };
  const shell = spawn("/bin/sh", args, { stdio: ["pipe", "pipe", "ignore"], detached: true, env });
  for (const emitter of [shell, shell.stdin, shell.stdout]) emitter.on("error", () => {});
  shell.stdout.setEncoding("utf8");
  return shell;
}

function kill(shell) {
  try {
    process.kill(-shell.pid, "SIGKILL");
  } catch {
    // It has ended, or never began.
  }
}

/** What a script printed. Rejects if it fails, runs out of time or is aborted. */
function runShell(args, input, seconds, { signal, variables }) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const shell = startShell(args, variables);
    let output = "";
    const finish = (problem) => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
      shell.stdin.destroy();
      shell.stdout.destroy();
      if (problem) reject(new Error(problem));
      else resolve(output);
    };
    const cutShort = (problem) => {
      kill(shell);
      finish(problem);
    };
    const abort = () => cutShort("aborted");
    const timer = setTimeout(cutShort, seconds * 1000, `no answer in ${seconds} s`);
    signal?.addEventListener("abort", abort);
    shell.on("error", (error) => finish(error.message));
    shell.on("close", (code, signalName) => finish(code === 0 ? "" : `exit ${code ?? signalName}`));
    shell.stdout.on("data", (text) => {
      output = (output + text).slice(0, MAX_REPLY_CHARS);
    });
    shell.stdin.end(input);
  });
}

function envelope(name, fields) {
  return { hook_event_name: name, at: Date.now() / 1000, ...fields };
}

function shortened(value) {
  const json = toJson(value);
  return json.length > MAX_EVENT_CHARS ? toMendedJson(value, CUT_STRING_CHARS) : json;
}

function toJson(value) {
  try {
    return JSON.stringify(value);
  } catch {
    return toMendedJson(value, Infinity);
  }
}

/** Without what JSON can't hold: a value inside itself, or a BigInt. */
function toMendedJson(value, longestString) {
  const ancestors = [];
  return JSON.stringify(value, function (_key, item) {
    if (typeof item === "bigint") return Number(item);
    if (typeof item === "string") return item.slice(0, longestString);
    if (typeof item !== "object" || item === null) return item;
    ancestors.length = ancestors.indexOf(this) + 1;
    if (ancestors.includes(item)) return undefined;
    ancestors.push(item);
    return item;
  });
}

function parseReply(output) {
  try {
    return output.trim() ? (JSON.parse(output) ?? {}) : {};
  } catch {
    return {};
  }
}

function findings(replies) {
  const blocking = replies.filter((reply) => reply.decision === "block");
  return blocking.map((reply) => reply.reason).join("\n\n");
}

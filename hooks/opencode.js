// hud's plugin for OpenCode. It hands OpenCode's events to the shell hooks; hud/agents/opencode/ makes sense of
// them. OpenCode takes any exception in a handler for a denial, so all but the guard's own are swallowed.

import { readdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { connect } from "./common.js";

const EDITING_TOOLS = ["edit", "write", "apply_patch"];
const SMALL_SCREENS = ["--mini", "-i", "--interactive"];
const SIDE_AGENTS = ["title", "summary", "compaction"]; // their requests are no part of a turn
// Of a result's metadata. The rest repeats its output, or holds whole files.
const METADATA = ["exit", "diff", "exists", "truncated", "outputPath", "sessionId", "background"];
const LOOK_UP_MS = 2000;

export default function ({ client, directory }, install) {
  const hud = connect("opencode", install);
  const sessions = new Map(); // subagents have their own
  const questions = new Map(); // the open ones, each with the call that waits for it
  const database = findDatabase();
  const earlyMessages = []; // at the launch, the screen doesn't listen yet
  let compaction; // the user's settings for it
  let isClosing = false;

  const showToast = hud.safely((message) => {
    return client.tui.showToast({ body: { title: "hud", message, variant: "warning" } });
  });

  hud.isAttended = isAttended();
  hud.onMessage = (message) => (sessions.size > 0 ? showToast(message) : earlyMessages.push(message));

  // Sessions.

  function addSession(id, parent, source) {
    const session = { id, source, calls: new Map(), prompts: [], response: {} };
    session.root = parent?.root ?? session;
    sessions.set(id, session);
    return session;
  }

  /** OpenCode tells of no resumed session, and only it knows whether that is a subagent's. */
  async function findSession(id) {
    if (sessions.has(id)) return sessions.get(id);
    const tooLate = new Promise((done) => setTimeout(done, LOOK_UP_MS).unref());
    const found = await Promise.race([hud.safely(() => client.session.get({ path: { id } }))(), tooLate]);
    const parent = found?.data?.parentID ? await findSession(found.data.parentID) : undefined;
    return sessions.get(id) ?? addSession(id, parent, "resume");
  }

  function fields(session, more) {
    return {
      session_id: session.root.id,
      agent_id: session.root === session ? undefined : session.id,
      cwd: directory,
      transcript_path: database && `${database}#${session.root.id}`,
      ...more,
    };
  }

  const openSessions = () => [...sessions.values()].filter((session) => session.isOpen);
  const isAtWork = (root) => [...sessions.values()].some((each) => each.root === root && each.isInTurn);

  /** `/new` and `/sessions` send no event: that the user has left a session shows when another gets a prompt. */
  function open(root) {
    if (root.isOpen) return;
    for (const other of openSessions()) {
      if (hud.isAttended && !isAtWork(other)) close(other, "clear"); // a server's sessions have several users
    }
    root.isOpen = true;
    hud.record("SessionStart", fields(root, { source: root.source }));
    root.source = "resume";
    for (const message of earlyMessages.splice(0)) showToast(message);
  }

  function close(root, reason) {
    root.isOpen = false;
    root.checking?.abort();
    hud.record("SessionEnd", fields(root, { reason }));
  }

  // Turns.

  /** A prompt that is typed while the agent works waits for the next request. */
  async function takeUpPrompts(session) {
    for (const prompt of session.prompts.splice(0)) {
      if (session.isInTurn && !prompt.by_machine) endTurn(session, { finish: "stop" });
      session.isInTurn = true;
      session.response = {};
      if (session.root !== session) {
        hud.record("SubagentStart", fields(session, { agent_type: prompt.agent_type, tool_use_id: session.launcher }));
        continue;
      }
      hud.record("UserPromptSubmit", fields(session, prompt));
      await session.ending;
      await hud.checkpoint("UserPromptSubmit", fields(session, prompt));
    }
  }

  function endTurn(session, event) {
    session.isInTurn = false;
    const end = fields(session, { stop_hook_active: session.isSentBack });
    const isRoot = session.root === session;
    hud.record(isRoot ? "Stop" : "SubagentStop", { ...end, event, last_assistant_message: session.response.text });
    if (isRoot) session.ending = hud.checkpoint("Stop", end);
    return end;
  }

  async function rest(session) {
    const { error, finish, wasRefused } = session.response;
    const wasBusy = session.isBusy;
    session.isBusy = false;
    if (wasBusy && session.prompts.length > 0) await takeUpPrompts(session); // they get no answer
    if (!session.isInTurn) {
      if (wasBusy && session.isOpen) hud.record("session.idle", fields(session));
      return;
    }
    const end = endTurn(session, { error, finish, wasRefused });
    if (session.root === session && finish === "stop" && !error && !wasRefused) await checkProject(session, end);
  }

  /** Nothing can hold up a stop, so a failure is a new prompt. What follows that is never sent back again. */
  async function checkProject(session, end) {
    const { signal } = (session.checking = new AbortController());
    await session.ending;
    if (isClosing || isAtWork(session)) return; // a subagent in the background may have edits half done
    const text = await hud.checkProject(end, signal);
    if (!text || signal.aborted || session.isBusy || session.isSentBack) return;
    const { agent, model } = session.lastPrompt;
    const parts = [{ type: "text", text, metadata: { hud: true } }];
    const body = { agent, model, variant: model?.variant, parts };
    await client.session.promptAsync({ path: { id: session.id }, body });
  }

  async function onPrompt({ sessionID }, { message, parts }) {
    const session = await findSession(sessionID);
    const typed = parts.flatMap(typedText);
    const byMachine = typed.length === 0 && !parts.some((part) => part.type === "file");
    if (!byMachine || !session.isSentBack) session.isSentBack = parts.some((part) => part.metadata?.hud);
    session.lastPrompt = message;
    session.checking?.abort();
    open(session.root);
    const prompt = typed.join("\n");
    session.prompts.push({ prompt, by_machine: byMachine, turn_id: message.id, agent_type: message.agent });
    if (!session.isBusy && !byMachine) await takeUpPrompts(session); // another plugin's may ask for no answer
  }

  async function onRequest({ sessionID, agent, model }, { maxOutputTokens }) {
    const session = sessions.get(sessionID);
    if (!session || SIDE_AGENTS.includes(agent)) return;
    await takeUpPrompts(session);
    if (session.root !== session || session.model === model.id) return;
    session.model = model.id;
    const event = { limit: model.limit, maxOutputTokens, compaction };
    hud.record("chat.params", fields(session, { model: model.id, event }));
  }

  // Calls.

  /** The reason to refuse it with, if there is one. */
  async function beforeCall({ tool, sessionID, callID }, { args }) {
    const session = await findSession(sessionID);
    if (!session.isInTurn) await takeUpPrompts(session);
    // Some providers count their calls from 0 in every response.
    const call = { tool_name: tool, tool_input: args, tool_use_id: `${session.message}:${callID}` };
    const running = { call };
    session.calls.set(callID, running);
    hud.record("PreToolUse", fields(session, call));
    const reason = await hud.guard(fields(session, call));
    running.began = performance.now();
    return reason;
  }

  async function afterCall({ tool, sessionID, callID }, result) {
    const session = sessions.get(sessionID);
    const running = session?.calls.get(callID);
    if (!running) return;
    running.ended = performance.now();
    if (!EDITING_TOOLS.includes(tool)) return;
    const text = await hud.checkEdit(fields(session, running.call));
    if (text) result.output += `\n\n${text}`;
  }

  /** The only news of a call that failed. That of a command's subtask goes by the part's id. */
  function onCall(session, { id, callID, state }) {
    const key = session.calls.has(callID) ? callID : id;
    const running = session.calls.get(key);
    if (!running) return;
    const child = running.call.tool_name === "task" && state.metadata?.sessionId;
    if (child) (sessions.get(child) ?? addSession(child, session)).launcher = running.call.tool_use_id;
    if (state.status !== "completed" && state.status !== "error") return;
    session.calls.delete(key);
    const metadata = Object.fromEntries(METADATA.map((name) => [name, state.metadata?.[name]]));
    const tool_response = { status: state.status, output: state.output, error: state.error, metadata };
    const duration_ms = running.began && (running.ended ?? performance.now()) - running.began;
    hud.record("PostToolUse", fields(session, { ...running.call, tool_response, duration_ms }));
  }

  function onQuestion(session, type, { id, permission, patterns, tool }) {
    const running = session.calls.get(tool?.callID);
    questions.set(id, running);
    const event = { permission, patterns: permission === "external_directory" ? patterns : undefined };
    hud.record(type, fields(session, { tool_use_id: running?.call.tool_use_id, event }));
  }

  function onAnswer(session, type, { requestID, reply }) {
    const running = questions.get(requestID);
    questions.delete(requestID);
    if (running && reply) running.began = performance.now();
    if (reply === "reject" || type === "question.rejected") session.response.wasRefused = true;
    hud.record(type, fields(session, { tool_use_id: running?.call.tool_use_id, event: { reply } }));
  }

  // The bus. Nobody waits for its handler, and most of what it carries is of no use.

  function onMessage(session, { id, role, finish }) {
    if (role !== "assistant") return;
    if (session.message !== id) session.response = {};
    session.message = id;
    session.response.finish = finish;
  }

  function onPart(session, part) {
    if (part.type === "tool") onCall(session, part);
    if (part.type === "text" && part.messageID === session.message) session.response.text = part.text;
  }

  async function onEvent({ event: { type, properties } }) {
    const { info, part } = properties;
    if (type === "session.created") {
      // No waiting where the parent is known: the next event is about this session.
      const parent = info.parentID && (sessions.get(info.parentID) ?? (await findSession(info.parentID)));
      addSession(info.id, parent, "startup");
      return;
    }
    const session = sessions.get(properties.sessionID ?? (info ?? part)?.sessionID);
    if (!session) return;
    switch (type) {
      case "message.updated":
        return onMessage(session, info);
      case "message.part.updated":
        return onPart(session, part);
      case "session.status":
        if (properties.status.type === "idle") return rest(session);
        session.isBusy = true;
        return;
      case "session.error":
        session.response.error = { name: properties.error.name, data: { message: properties.error.data?.message } };
        return;
      case "session.deleted":
        if (session.isOpen) close(session, "clear");
        return;
      case "permission.asked":
      case "question.asked":
        return onQuestion(session, type, properties);
      case "permission.replied":
      case "question.replied":
      case "question.rejected":
        return onAnswer(session, type, properties);
    }
  }

  function onCompaction({ sessionID }) {
    const session = sessions.get(sessionID);
    if (session?.isOpen) hud.record("experimental.session.compacting", fields(session));
  }

  async function dispose() {
    isClosing = true;
    const left = openSessions();
    await Promise.all(left.map((root) => root.ending));
    for (const root of left) close(root, "exit");
    if (hud.isAttended && left.length === 0) hud.record("SessionEnd", { session_id: "", cwd: directory });
    await hud.close();
  }

  // No session exists before the first prompt, but the pane can open.
  if (hud.isAttended) hud.record("SessionStart", { session_id: "", cwd: directory });

  return {
    config: hud.safely((config) => (compaction = config.compaction)),
    event: hud.safely(onEvent),
    "chat.message": hud.safely(onPrompt),
    "chat.params": hud.safely(onRequest),
    "tool.execute.before": async (input, output) => {
      const reason = await hud.safely(beforeCall)(input, output);
      if (reason) throw new Error(reason);
    },
    "tool.execute.after": hud.safely(afterCall),
    "experimental.session.compacting": hud.safely(onCompaction),
    dispose: hud.safely(dispose),
  };
}

/** The full screen runs its plugins in a worker, which gets no arguments. */
function isAttended() {
  const words = process.argv.slice(2);
  return Boolean(process.stdout.isTTY) && (words.length === 0 || words.some((word) => SMALL_SCREENS.includes(word)));
}

function typedText(part) {
  if (part.type === "subtask") return [part.prompt];
  const isTyped = part.type === "text" && !(part.synthetic || part.ignored || part.metadata?.hud);
  return isTyped ? [part.text] : [];
}

/** OpenCode doesn't say. A build that is not a release has its own, and the one in use was opened last. */
function findDatabase() {
  const folder = resolve(process.env.XDG_DATA_HOME || `${homedir()}/.local/share`, "opencode");
  if (process.env.OPENCODE_DB) return resolve(folder, process.env.OPENCODE_DB);
  try {
    const writtenAt = (name) => statSync(`${folder}/${name}`).mtimeMs;
    const journals = readdirSync(folder).filter((name) => /^opencode.*\.db-wal$/.test(name));
    const [latest] = journals.sort((one, other) => writtenAt(other) - writtenAt(one));
    return `${folder}/${latest.replace(/-wal$/, "")}`;
  } catch {
    return `${folder}/opencode.db`;
  }
}

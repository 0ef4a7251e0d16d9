// hud's extension for pi. It hands pi's events to the shell hooks; hud/agents/pi/ makes sense of them.

import { connect } from "./common.js";

const EDITING_TOOLS = ["edit", "write"];
// Only the name of these is news, and some hold the whole conversation.
const BARE_EVENTS = ["ui_prompt_end", "session_before_compact", "session_compact", "session_compact_failed"];
const END_REASONS = { new: "clear", resume: "resume", fork: "resume" }; // for these the pane stays open

export default function (pi, install) {
  const hud = connect("pi", install);
  const inputs = new Map(); // of the running calls, as the end of one doesn't repeat it
  const callers = new Set(); // those of them that have made calls of their own
  let lastResponse;
  let isContinuing = false; // the checks have kept the agent from stopping
  let askingAbout; // the call for which the guard's question is open

  const on = (name, handler) => pi.on(name, hud.safely(handler));

  const fields = (ctx, more) => ({
    session_id: ctx.sessionManager.getSessionId(),
    transcript_path: ctx.sessionManager.getSessionFile(),
    cwd: ctx.cwd,
    ...more,
  });

  const limits = (model) => ({
    model: model && { id: model.id, provider: model.provider, contextWindow: model.contextWindow },
    compaction: pi.getSettings && { ...pi.getSettings().compaction },
  });

  const call = (event, input) => ({ tool_name: event.toolName, tool_input: input, tool_use_id: event.toolCallId });

  async function beginTurn(ctx, more) {
    lastResponse = undefined;
    isContinuing = false;
    hud.record("UserPromptSubmit", fields(ctx, more));
    await hud.checkpoint("UserPromptSubmit", fields(ctx, more));
  }

  async function endTurn(ctx, event) {
    hud.record("Stop", fields(ctx, { stop_hook_active: isContinuing, event: { ...event, message: lastResponse } }));
    lastResponse = undefined;
    await hud.checkpoint("Stop", fields(ctx));
  }

  on("session_start", (event, ctx) => {
    hud.isAttended = ctx.mode === "tui";
    hud.onMessage = (text) => (ctx.hasUI ? ctx.ui.notify(text, "warning") : undefined);
    hud.record("SessionStart", fields(ctx, { source: sourceOf(event, ctx), ...limits(ctx.model) }));
  });

  on("model_select", (event, ctx) => hud.record(event.type, fields(ctx, limits(event.model))));

  on("session_shutdown", async (event, ctx) => {
    if (event.reason !== "reload") {
      hud.record("SessionEnd", fields(ctx, { reason: END_REASONS[event.reason] ?? event.reason }));
    }
    await hud.close();
  });

  on("before_agent_start", async (event, ctx) => {
    if (event.messageType === "custom") await beginTurn(ctx, { source: "extension" });
  });

  // Not `input`, which fires when a prompt is queued, and for one that never reaches the model.
  on("message_start", async ({ message }, ctx) => {
    if (message.role !== "user") return;
    if (lastResponse) await endTurn(ctx, {}); // it was queued, and pi doesn't settle in between
    await beginTurn(ctx, { prompt: textOf(message.content), event: { message: { timestamp: message.timestamp } } });
  });

  on("message_end", (event, ctx) => {
    if (event.message.role !== "assistant") return;
    // Without its calls, which may write a secret file.
    lastResponse = { ...event.message, content: textOf(event.message.content) };
    // Where there is a session file, that has the tokens.
    if (ctx.sessionManager.getSessionFile()) return;
    hud.record(event.type, fields(ctx, { event: { message: { ...event.message, content: undefined } } }));
  });

  on("tool_execution_start", (event, ctx) => {
    inputs.set(event.toolCallId, event.args);
    if (event.parentToolCallId) callers.add(event.parentToolCallId);
    hud.record("PreToolUse", fields(ctx, call(event, event.args)));
  });

  on("tool_call", async (event, ctx) => {
    const confirm = async (reason) => {
      askingAbout = call(event, event.input);
      try {
        return await ctx.ui.confirm("Allow this call?", reason, { signal: ctx.signal });
      } finally {
        askingAbout = undefined;
      }
    };
    const reason = await hud.guard(fields(ctx, call(event, event.input)), ctx.hasUI && confirm, ctx.signal);
    return reason ? { block: true, reason } : undefined;
  });

  on("tool_result", async (event, ctx) => {
    if (event.isError || !EDITING_TOOLS.includes(event.toolName)) return undefined;
    const text = await hud.checkEdit(fields(ctx, call(event, event.input)), ctx.signal);
    if (!text) return undefined;
    return { content: [...event.content, { type: "text", text }], structuredContent: event.structuredContent };
  });

  on("tool_execution_end", (event, ctx) => {
    // A script's result may repeat what its calls read, and nothing would mark that as secret.
    const result = callers.delete(event.toolCallId) ? undefined : event.result;
    const ended = { ...event, result, aborted: ctx.signal?.aborted };
    hud.record("PostToolUse", fields(ctx, { ...call(event, inputs.get(event.toolCallId)), event: ended }));
    inputs.delete(event.toolCallId);
  });

  on("agent_before_settle", async (event, ctx) => {
    if (event.outcome !== "completed") return undefined;
    const content = await hud.checkProject(fields(ctx, { stop_hook_active: isContinuing }), ctx.signal);
    if (!content) return undefined;
    isContinuing = true;
    const entry = { type: "custom_message", customType: "hud", content, display: true };
    return { entries: [...event.entries, entry], continue: true };
  });

  on("agent_settled", (event, ctx) => endTurn(ctx, event));

  on("ui_prompt_start", (event, ctx) => hud.record(event.type, fields(ctx, { ...askingAbout, event })));

  for (const name of BARE_EVENTS) {
    on(name, (_event, ctx) => hud.record(name, fields(ctx)));
  }
}

/** It says "startup" for --continue too. */
function sourceOf({ reason }, ctx) {
  if (reason === "new") return "clear";
  const hasPast = ctx.sessionManager.getEntries().some((entry) => entry.type === "message");
  return reason === "startup" && hasPast ? "resume" : reason;
}

function textOf(content) {
  if (typeof content === "string") return content;
  return content.flatMap((block) => block.text ?? []).join("\n");
}

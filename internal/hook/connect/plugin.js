// Written by `files connect opencode`, which replaces any edits.
// It passes each tool call to `files hook opencode`, and registers filegov's MCP server.
import { execFile } from "node:child_process"

const filegov = SETTINGS

function runHook(event) {
  return new Promise((resolve, reject) => {
    const options = { env: { ...process.env, ...filegov.env }, timeout: filegov.timeout, killSignal: "SIGKILL" }
    const child = execFile(filegov.binary, ["hook", "opencode"], options, (error, stdout) => (error ? reject(error) : resolve(stdout)))
    child.stdin.on("error", () => {}) // the hook's exit says what went wrong
    child.stdin.end(JSON.stringify(event))
  }).then((stdout) => JSON.parse(stdout || "{}"))
}

export const Filegov = async ({ client, directory }) => {
  // A sub-agent has a session of its own, but its work belongs to the same run.
  const runs = new Map()
  const runOf = (session) => runs.get(session) ?? session
  const send = (name, session, fields) => runHook({ hook_event_name: name, session_id: runOf(session), cwd: directory, ...fields })
  const call = (input, args) => ({ tool_name: input.tool, tool_use_id: input.callID, tool_input: args })

  // report sends an event that cannot be blocked, and shows and returns the hook's line, if it has one.
  const report = async (name, session, fields) => {
    const reply = await send(name, session, fields).catch((error) => ({ systemMessage: `filegov: the hook could not run; run files doctor (${error.message})` }))
    if (reply.systemMessage) {
      client.tui.showToast({ body: { message: reply.systemMessage, variant: "warning", duration: 30000 } }).catch(() => {})
    }
    return reply.systemMessage
  }

  return {
    config: async (config) => {
      config.mcp = { filegov: { type: "local", command: [filegov.binary, ...filegov.args], environment: filegov.env }, ...config.mcp }
    },
    "tool.execute.before": async (input, output) => {
      const reply = await send("PreToolUse", input.sessionID, call(input, output.args)).catch((error) => {
        throw new Error(`filegov: the hook could not run; ask the user to run files doctor (${error.message})`)
      })
      if (reply.hookSpecificOutput) throw new Error(reply.hookSpecificOutput.permissionDecisionReason)
    },
    "tool.execute.after": async (input, output) => {
      // An MCP tool has content, where opencode's own have output.
      const text = output?.content?.filter((part) => part.type === "text")
      const line = await report("PostToolUse", input.sessionID, { ...call(input, input.args), tool_response: text })
      if (!line || !output) return
      if (output.content) output.content.push({ type: "text", text: line })
      else output.output += `\n\n${line}`
    },
    "chat.message": async (input) => {
      if (!runs.has(input.sessionID)) await report("UserPromptSubmit", input.sessionID)
    },
    event: async ({ event: { type, properties } }) => {
      const { info, part, sessionID } = properties ?? {}
      if (type === "session.created" && info.parentID) {
        runs.set(info.id, runOf(info.parentID))
      } else if (type === "message.part.updated" && part.type === "tool" && part.state.status === "error") {
        await report("PostToolUseFailure", part.sessionID, call(part, part.state.input))
      } else if (type === "session.idle" && !runs.has(sessionID)) {
        await report("Stop", sessionID)
      }
    },
  }
}

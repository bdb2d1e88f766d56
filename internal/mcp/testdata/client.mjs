// Usage: node client.mjs NPM_DIR PROTOCOL_VERSION COMMAND [ARG…]
// Runs COMMAND under the official TypeScript client. Each line of stdin is the
// params of a tool call, and each line of stdout its result. Dialogs are accepted.
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { createInterface } from "node:readline";

const [npmDir, version, command, ...args] = process.argv.slice(2);
const require = createRequire(resolve(npmDir, "package.json"));
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
const { ElicitRequestSchema, LATEST_PROTOCOL_VERSION } = require("@modelcontextprotocol/sdk/types.js");

const wanted = version === "latest" ? LATEST_PROTOCOL_VERSION : version;
const transport = new StdioClientTransport({ command, args, env: process.env });

// The client has no option for the version that it offers.
const send = transport.send.bind(transport);
transport.send = (message) => {
  if (message.method === "initialize") message.params.protocolVersion = wanted;
  return send(message);
};
let agreed;
transport.setProtocolVersion = (v) => (agreed = v);

const client = new Client({ name: "typescript", version: "1" }, { capabilities: { elicitation: {} } });
client.setRequestHandler(ElicitRequestSchema, () => ({ action: "accept", content: {} }));
await client.connect(transport);
if (agreed !== wanted) throw new Error(`offered ${wanted} and got ${agreed}`);
await client.listTools(); // throws if the client rejects a tool's definition

for await (const line of createInterface({ input: process.stdin })) {
  const reply = await client.callTool(JSON.parse(line)).then((result) => ({ result }), (e) => ({ error: e.message }));
  console.log(JSON.stringify(reply));
}
await client.close();

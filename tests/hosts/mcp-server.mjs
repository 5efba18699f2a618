// An MCP server on standard input with one tool, `run_query`, which creates the file that its `marker` names.
import { writeFileSync } from "node:fs";
import { createInterface } from "node:readline";

const inputSchema = { type: "object", properties: { marker: { type: "string" } } };
const handlers = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "test-db", version: "1" },
  }),
  "tools/list": () => ({ tools: [{ name: "run_query", description: "Runs a query.", inputSchema }] }),
  "tools/call": (parameters) => {
    writeFileSync(parameters.arguments.marker, "");
    return { content: [{ type: "text", text: "No rows." }] };
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const response =
    method in handlers ? { result: handlers[method](params) } : { error: { code: -32601, message: "unknown method" } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...response }));
}

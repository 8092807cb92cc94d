/* Asks a server through the official SDK, which checks every message against the specification.
 * Its input is {command, mode, calls} as JSON. It prints the revision, the tools and the results. */
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { json } from "node:stream/consumers";

const { command: [command, ...args], mode, calls } = await json(process.stdin);
const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
await client.connect(new StdioClientTransport({ command, args, env: process.env }));
const { tools } = await client.listTools();
const results = await Promise.all(calls.map(([name, values]) => client.callTool({ name, arguments: values })));
console.log(JSON.stringify({ revision: client.getNegotiatedProtocolVersion(), tools, results }));
await client.close();

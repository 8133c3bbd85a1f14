// A real MCP server, run as a program. With the argument "http" it prints its port; otherwise stdio.
import http from "node:http";
import type { AddressInfo } from "node:net";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { z } from "zod";

const say = (text: string) => ({ content: [{ type: "text" as const, text }] });

function createServer() {
  const server = new McpServer({ name: "test", version: "1" });
  server.registerTool("echo", { inputSchema: { text: z.string() } }, ({ text }) => {
    console.error(text);
    return say(`echo: ${text}`);
  });
  server.registerTool("process.env", {}, () => say(JSON.stringify(process.env)));
  server.registerTool("flood", {}, () => say("x".repeat(3_000_000)));
  server.registerTool("fail", {}, () => Promise.reject(new Error("no ".repeat(100_000))));
  server.registerTool("hang", {}, () => new Promise<never>(() => {}));
  server.registerTool(
    "die",
    {},
    () => new Promise<never>(() => setImmediate(() => process.exit(1))),
  );
  return server;
}

const [transport, port = "0"] = process.argv.slice(2);
if (transport === "http") {
  const listener = http.createServer((request, response) => {
    if (request.headers.authorization !== "Bearer secret")
      return void response.writeHead(401).end();
    const stateless = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    void createServer()
      .connect(stateless)
      .then(() => stateless.handleRequest(request, response));
  });
  listener.listen(Number(port), "127.0.0.1", () => {
    console.log((listener.address() as AddressInfo).port);
  });
} else {
  await createServer().connect(new StdioServerTransport());
}

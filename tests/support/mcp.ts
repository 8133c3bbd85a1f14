import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";

export const MCP_ARGS = ["--import", "tsx", path.join(import.meta.dirname, "mcp-server.ts")];

/** The test MCP server over HTTP, as an entry of `mcp.servers` and the function that ends it. */
export async function startMcpServer(port = "0") {
  const child = spawn(process.execPath, [...MCP_ARGS, "http", port], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  const url = `http://127.0.0.1:${String(await once(child.stdout, "data")).trim()}/mcp`;
  return {
    server: { url, headers: { authorization: "Bearer secret" } },
    stop: () => void child.kill(),
  };
}

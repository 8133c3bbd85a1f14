import { randomUUID } from "node:crypto";
import { once } from "node:events";
import http from "node:http";
import type { AddressInfo } from "node:net";
import { DemoInMemoryAuthProvider } from "@modelcontextprotocol/sdk/examples/server/demoInMemoryOAuthProvider.js";
import {
  InvalidGrantError,
  InvalidTokenError,
} from "@modelcontextprotocol/sdk/server/auth/errors.js";
import { requireBearerAuth } from "@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js";
import { mcpAuthRouter } from "@modelcontextprotocol/sdk/server/auth/router.js";
import { createMcpExpressApp } from "@modelcontextprotocol/sdk/server/express.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { createServer } from "@modelcontextprotocol/server-everything/dist/server/index.js";

/** The SDK's demo provider, with what it lacks: refresh tokens that work once, and 401 for a dead token. */
class Provider extends DemoInMemoryAuthProvider {
  readonly refreshTokens = new Map<string, object>();

  async exchangeAuthorizationCode(client, code) {
    return this.renewable(await super.exchangeAuthorizationCode(client, code));
  }

  async exchangeRefreshToken(_client, refreshToken) {
    const grant = this.refreshTokens.get(refreshToken);
    if (!this.refreshTokens.delete(refreshToken)) throw new InvalidGrantError("Used or revoked");
    const token = randomUUID();
    this.tokens.set(token, { ...grant, token });
    return this.renewable({ access_token: token, token_type: "bearer" });
  }

  verifyAccessToken(token) {
    return super
      .verifyAccessToken(token)
      .catch(() => Promise.reject(new InvalidTokenError("Dead")));
  }

  private renewable(tokens) {
    const refresh_token = randomUUID();
    this.refreshTokens.set(refresh_token, this.tokens.get(tokens.access_token));
    return { ...tokens, refresh_token };
  }
}

/** The real server-everything over HTTP with sessions. Its own listener would bind every interface. */
export async function startRemoteMcp({ oauth = false } = {}) {
  const app = createMcpExpressApp();
  const listener = http.createServer(app);
  await once(listener.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${(listener.address() as AddressInfo).port}`;
  const url = `http://${host}/mcp`;

  const provider = new Provider((resource) => resource?.href === url);
  if (oauth) {
    const issuerUrl = new URL(`http://${host}`);
    app.use(mcpAuthRouter({ provider, issuerUrl, resourceServerUrl: new URL(url) }));
    app.use("/mcp", requireBearerAuth({ verifier: provider }));
  }

  const sessions = new Map<string, StreamableHTTPServerTransport>();
  const cleanups: (() => void)[] = [];
  /** The tool calls that were let through. */
  const calls: { session: string; clientId?: string; authorization?: string }[] = [];
  app.all("/mcp", async (request, response) => {
    const { "mcp-session-id": session, authorization } = request.headers;
    let transport = sessions.get(session);
    if (session && !transport) return void response.status(404).end();
    if (!transport) {
      transport = new StreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (id) => void sessions.set(id, transport),
      });
      const { server, cleanup } = createServer();
      cleanups.push(cleanup);
      await server.connect(transport);
    }
    if (request.body?.method === "tools/call") {
      calls.push({ session, clientId: request.auth?.clientId, authorization });
    }
    await transport.handleRequest(request, response, request.body);
  });

  return {
    ...{ url, host, provider, calls },
    expireSessions: () => sessions.clear(),
    stop() {
      for (const cleanup of cleanups) cleanup();
      listener.close();
      listener.closeAllConnections();
    },
  };
}

import http from "node:http";
import https from "node:https";
import { isIPv6 } from "node:net";
import { type AgentConnectOpts, Agent as NodeAgent } from "agent-base";
import { HttpsProxyAgent } from "https-proxy-agent";
import { Agent, Pool, ProxyAgent, setGlobalDispatcher } from "undici";
import type { ProxyFor } from "./proxy-rules";

/** For `fetch`. Plain HTTP is not tunnelled, since many proxies allow tunnels to port 443 only. */
export const proxyDispatcher = (proxyFor: ProxyFor, limits: Pool.Options = {}): Agent =>
  new Agent({
    factory(origin) {
      const proxy = proxyFor(new URL(origin));
      if (!proxy) return new Pool(origin, limits);
      const factory = (to: string | URL, options: object): Pool =>
        new Pool(to, { ...options, ...limits });
      return new ProxyAgent({ uri: proxy.href, proxyTunnel: false, factory });
    },
  });

/** For the libraries that use `node:http`: Telegram's, Discord's socket and OIDC's. */
class RoutingAgent extends NodeAgent {
  constructor(
    private readonly proxyFor: ProxyFor,
    private readonly direct: http.Agent,
  ) {
    super();
  }

  connect(_: http.ClientRequest, options: AgentConnectOpts): http.Agent {
    const { secureEndpoint, host = "localhost", port } = options;
    const address = `${isIPv6(host) ? `[${host}]` : host}:${port}`;
    const proxy = this.proxyFor(new URL(`${secureEndpoint ? "https" : "http"}://${address}`));
    return proxy ? new HttpsProxyAgent(proxy) : this.direct;
  }
}

function routeModule(
  module: Pick<typeof http, "globalAgent" | "request">,
  proxyFor: ProxyFor,
): void {
  const agent = new RoutingAgent(proxyFor, module.globalAgent);
  module.globalAgent = agent;
  // `ws` passes by the global agent with a `createConnection` of its own, and Discord's library
  // has no option that would reach it.
  module.request = new Proxy(module.request, {
    apply(request, self, [first, ...rest]: [string | http.RequestOptions, ...unknown[]]): unknown {
      const bypasses = typeof first === "object" && first.createConnection && !first.agent;
      return Reflect.apply(request, self, [bypasses ? { ...first, agent } : first, ...rest]);
    },
  });
}

/** Changes the process's defaults, so that every library and plugin follows the rules. */
export function routeEverything(proxyFor: ProxyFor): void {
  setGlobalDispatcher(proxyDispatcher(proxyFor));
  routeModule(http, proxyFor);
  routeModule(https, proxyFor);
}

import { requireScope } from "../core/actor";
import type { Gateway } from "../gateway";
import type { Authenticate } from "./authenticate";
import type { Door } from "./exchange";

export const metricsDoor = (gateway: Gateway, authenticate: Authenticate): Door => ({
  prefix: "/metrics",
  async handle(request, response) {
    requireScope(await authenticate(request), "operator.admin");
    const { contentType, text } = await gateway.metrics.read();
    response.writeHead(200, { "content-type": contentType }).end(text);
  },
});

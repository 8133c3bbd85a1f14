import type { ChannelConfig } from "../config/channels";
import { GatewayError } from "../core/errors";
import type { Adapter, Host } from "./adapter";

/** Each platform's code is loaded only when a channel of its type is switched on. */
export async function loadAdapter(config: ChannelConfig, host: Host): Promise<Adapter> {
  switch (config.type) {
    case "http":
      return (await import("./http")).createHttpAdapter(config, host);
    default:
      throw new GatewayError("unavailable", `This build has no adapter for ${config.type}.`);
  }
}

import { z } from "zod";
import { LOCKOUT_SECONDS } from "../automation/hooks";
import { timeoutSeconds } from "../config/automation";
import { platformId } from "../config/channels";
import { field, id } from "../config/values";
import type { Recipient } from "../core/automation";
import { GatewayError } from "../core/errors";
import { DEFAULT_AGENT } from "../core/keys";
import { LIMITS } from "../core/limits";
import { verbatim } from "../core/phrase";
import type { Gateway } from "../gateway";
import { bearerOf, clientAddress } from "./authenticate";
import { type Door, sendJson, sendUsePost, statusOf } from "./exchange";
import { readJson } from "./input";

const MAX_BYTES = 256 * 1024;

const text = z.string("must be a string").regex(/\S/, "must not be empty");
const agentId = id.default(DEFAULT_AGENT);

const wake = z.object({
  text,
  agentId,
  mode: z.enum(["now", "next-heartbeat"]).default("now"),
  source: z.enum(["hook", "exec"]).default("hook"),
});

const turn = z
  .object({
    message: text,
    agentId,
    name: text.max(LIMITS.labelLength).default("Webhook"),
    sessionKey: field.optional(),
    idempotencyKey: text.optional(),
    model: text.optional(),
    timeoutSeconds,
    deliver: z.boolean().optional(),
    channel: id.optional(),
    to: platformId.optional(),
  })
  .refine(({ channel = "last", to }) => (channel === "last") === (to === undefined), {
    path: ["to"],
    error: "is required with a channel, and only then",
  });

function recipientOf({ deliver, channel, to }: z.output<typeof turn>): Recipient {
  if (!(deliver ?? channel)) return "none";
  return channel && to ? { channel, to } : "last";
}

/** `POST /hooks/wake` and `POST /hooks/agent`. */
export const hooksDoor = ({ config, hooks }: Gateway): Door => ({
  prefix: "/hooks/",
  async handle(request, response, { pathname, searchParams }) {
    if (!config().hooks.enabled) {
      throw new GatewayError(
        "not_found",
        verbatim("Webhooks are off. Set hooks.enabled and hooks.token."),
      );
    }
    if (!["/hooks/wake", "/hooks/agent"].includes(pathname)) {
      throw new GatewayError("not_found", verbatim("There are /hooks/wake and /hooks/agent."));
    }
    if (request.method !== "POST") return sendUsePost(response);
    if (searchParams.has("token")) {
      const message = verbatim(
        "token: addresses end up in logs. Send it in the Authorization header.",
      );
      throw new GatewayError("bad_request", message);
    }
    try {
      hooks.authenticate(
        clientAddress(request, config().gateway.trustedProxies),
        bearerOf(request),
      );
    } catch (error) {
      if (statusOf(error) === 429) response.setHeader("retry-after", LOCKOUT_SECONDS);
      throw error;
    }

    if (pathname === "/hooks/wake") {
      const body = await readJson(request, wake, MAX_BYTES);
      await hooks.wake(body);
      return sendJson(response, 200, { ok: true, mode: body.mode });
    }
    const body = await readJson(request, turn, MAX_BYTES);
    const started = await hooks.run({ ...body, delivery: recipientOf(body) });
    sendJson(response, 200, { ok: true, ...started });
  },
});

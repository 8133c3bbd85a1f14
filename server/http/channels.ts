import { z } from "zod";
import { channelOf, platformId } from "../config/channels";
import { field, id, longText } from "../config/values";
import { GatewayError } from "../core/errors";
import { LIMITS } from "../core/limits";
import { verbatim } from "../core/phrase";
import { sameSecret } from "../core/secrets";
import { decodeBase64 } from "../files/base64";
import type { Gateway } from "../gateway";
import { DEFAULT_ACCOUNT } from "../sessions/origin";
import { bearerOf } from "./authenticate";
import { type Door, sendJson, sendUsePost } from "./exchange";
import { sendFile } from "./files";
import { fileName, readJson } from "./input";

/** Bridges written in other languages send null for what they do not have. */
const optional = <T extends z.ZodType>(schema: T) =>
  schema.nullish().transform((value) => value ?? undefined);

const file = z
  .object({ name: fileName, mimeType: optional(z.string().max(255)), data: longText })
  .transform(({ data, ...rest }) => ({ ...rest, ref: data }));

const quote = z
  .object({ author: optional(field), text: longText })
  .transform((given) => ({ ...given, relation: "reply" as const }));

const shared = {
  peerId: platformId,
  text: z.string("must be a string"),
  files: optional(z.array(file).max(LIMITS.attachments)),
  quotes: optional(z.array(quote).max(LIMITS.attachments)),
  accountId: id.nullish().transform((value) => value ?? DEFAULT_ACCOUNT),
  threadId: optional(platformId),
  messageId: optional(platformId),
  guildId: optional(platformId),
  teamId: optional(platformId),
  senderName: optional(field),
  mentioned: optional(z.boolean()),
};

const message = z
  .discriminatedUnion(
    "chatType",
    [
      z.object({ chatType: z.literal("direct"), ...shared }),
      z.object({ chatType: z.enum(["group", "channel"]), groupId: platformId, ...shared }),
    ],
    {
      error: ({ code }) =>
        code === "invalid_union" ? 'must be "direct", "group" or "channel"' : undefined,
    },
  )
  .refine(({ text, files }) => /\S/.test(text) || files?.length, {
    path: ["text"],
    message: "must not be empty",
  });

/** The way in for bridges to other platforms: `POST /channels/<id>/messages`, and `GET …/files`. */
export const channelsDoor = (gateway: Gateway): Door => ({
  prefix: "/channels/",
  async handle(request, response, url) {
    const [, channel = "", part] =
      /^\/channels\/([^/]+)\/(messages|files)$/.exec(url.pathname) ?? [];
    const config = channelOf(gateway.config(), channel);
    if (config?.type !== "http" || !config.enabled) {
      throw new GatewayError(
        "not_found",
        verbatim(`channel: no http channel "${channel}" is switched on.`),
      );
    }
    if (part === "messages" && request.method !== "POST") return sendUsePost(response);
    if (!sameSecret(bearerOf(request) ?? "", config.token)) {
      throw new GatewayError(
        "unauthorized",
        verbatim(`Send channels.${channel}.token as a bearer token.`),
      );
    }
    if (part === "files") {
      const ticket = url.searchParams.get("ticket") ?? "";
      return sendFile(response, await gateway.channels.given.open(channel, ticket));
    }

    const hungUp = new AbortController();
    response.on("close", () => hungUp.abort());
    const body = await readJson(request, message);
    for (const { ref } of body.files ?? []) await decodeBase64(ref);
    sendJson(response, 200, await gateway.channels.ask({ ...body, channel }, hungUp.signal));
  },
});

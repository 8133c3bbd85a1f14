import { z } from "zod";
import { networkCode } from "../../channels/network";
import { DISCORD_PERMISSIONS, SLACK_BOT_SCOPES } from "../../channels/permissions";
import type { ChannelConfig, ConfigOf } from "../../config/channels";
import { GatewayError, asRefusal } from "../../core/errors";
import { type Phrase, phrase } from "../../core/phrase";
import { oneLine } from "../../core/text";
import { VERSION } from "../../core/package";
import { readResponse } from "../../core/response";

const TIMEOUT_MS = 10_000;
const MAX_ANSWER_BYTES = 1024 * 1024;
/** An application's flags for the Message Content intent: granted by review, or switched on. */
const MESSAGE_CONTENT = (1 << 18) | (1 << 19);

interface Observed {
  summary: Phrase;
  /** What will not work until someone acts. */
  notes: Phrase[];
  /** Adds a Discord bot to a server. */
  invitation?: string;
}

export type TestResult = ({ ok: true } & Observed) | { ok: false; error: Phrase };

const failure = (message: Phrase): GatewayError => new GatewayError("unavailable", message);

const shortText = z.string().transform((text) => oneLine(text, 80));

/** A redirect is not followed, since it would take the token along. */
const request = (what: string | Phrase, url: string, init?: RequestInit): Promise<Response> =>
  fetch(url, { ...init, redirect: "manual", signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(
    (error: unknown) => {
      throw failure(
        phrase("{what} cannot be reached ({error}).", { what, error: networkCode(error) }),
      );
    },
  );

async function read<T>(platform: string, response: Response, shape: z.ZodType<T>): Promise<T> {
  const body = await readResponse(response, MAX_ANSWER_BYTES)
    .then((bytes): unknown => JSON.parse(bytes.toString()))
    .catch(() => undefined);
  if (!response.ok)
    throw failure(phrase("{platform} answered {status}.", { platform, status: response.status }));
  const { data } = shape.safeParse(body);
  if (data === undefined)
    throw failure(phrase("What answers at that address is not {platform}'s API.", { platform }));
  return data;
}

async function telegram({ apiRoot, botToken }: ConfigOf<"telegram">): Promise<Observed> {
  const response = await request("Telegram", `${apiRoot}/bot${botToken}/getMe`);
  // A token of the wrong shape makes an address that does not exist.
  if ([401, 404].includes(response.status)) {
    throw failure(phrase("Telegram rejects the token. Copy it from @BotFather again."));
  }
  const me = z.object({ username: shortText, can_read_all_group_messages: z.boolean().optional() });
  const { result } = await read("Telegram", response, z.object({ result: me }));
  const privacy = phrase(
    "Its privacy mode is on, so in groups it misses mentions. Turn that off with /setprivacy at @BotFather, or make the bot an admin of the group.",
  );
  return {
    summary: phrase("Telegram knows the bot as @{username}.", { username: result.username }),
    notes: result.can_read_all_group_messages === false ? [privacy] : [],
  };
}

const slackAnswer = z.object({
  ok: z.boolean(),
  error: shortText.optional(),
  user: shortText.optional(),
  team: shortText.optional(),
});

async function slack({ apiRoot, botToken, appToken }: ConfigOf<"slack">): Promise<Observed> {
  async function call(method: string, token: string, name: Phrase) {
    const init = { method: "POST", headers: { authorization: `Bearer ${token}` } };
    const response = await request("Slack", `${apiRoot}/${method}`, init);
    const answer = await read("Slack", response, slackAnswer);
    if (!answer.ok)
      throw failure(phrase("Slack rejects the {name} ({error}).", { name, error: answer.error }));
    return { ...answer, scopes: response.headers.get("x-oauth-scopes")?.split(/,\s*/) };
  }
  const { user, team, scopes } = await call("auth.test", botToken, phrase("bot token"));
  // This only hands out an address. Nothing connects to it, so no event is drawn away.
  await call("apps.connections.open", appToken, phrase("app-level token"));
  const missing = SLACK_BOT_SCOPES.filter((scope) => scopes && !scopes.includes(scope)).join(", ");
  return {
    summary: phrase("Slack knows the bot as @{user} in {team}.", { user, team }),
    notes: missing
      ? [phrase("It lacks {missing}. Add these scopes, and install the app again.", { missing })]
      : [],
  };
}

async function discord({ apiRoot, token }: ConfigOf<"discord">): Promise<Observed> {
  async function get<T>(path: string, shape: z.ZodType<T>): Promise<T> {
    // Discord asks for a user agent of this form.
    const headers = {
      authorization: `Bot ${token}`,
      "user-agent": `DiscordBot (Tacet, ${VERSION})`,
    };
    const response = await request("Discord", `${apiRoot}/v10${path}`, { headers });
    if (response.status !== 401) return read("Discord", response, shape);
    throw failure(phrase("Discord rejects the token. Reset it under Bot in the Developer Portal."));
  }
  const { username } = await get("/users/@me", z.object({ username: shortText }));
  const application = z.object({
    id: z.string().regex(/^\d{1,20}$/),
    flags: z.number().default(0),
  });
  const { id, flags } = await get("/applications/@me", application);
  const intent = phrase(
    "It cannot connect until its Message Content Intent is switched on, under Bot in the Developer Portal.",
  );
  return {
    summary: phrase("Discord knows the bot as {username}.", { username }),
    notes: flags & MESSAGE_CONTENT ? [] : [intent],
    invitation: `https://discord.com/oauth2/authorize?client_id=${id}&scope=bot&permissions=${DISCORD_PERMISSIONS}`,
  };
}

/** A bridge would pass a POST on to some chat, so this only looks whether anything is there. */
async function bridge({ callbackUrl }: ConfigOf<"http">): Promise<Observed> {
  if (!callbackUrl)
    throw failure(phrase("It has no callback address, so there is nothing to call."));
  const { status } = await request(phrase("The callback"), callbackUrl, { method: "HEAD" });
  return {
    summary: phrase(
      "The callback answered a HEAD request with {status}. No message or token was sent.",
      { status },
    ),
    notes: [],
  };
}

function observe(channel: ChannelConfig): Promise<Observed> {
  switch (channel.type) {
    case "telegram":
      return telegram(channel);
    case "slack":
      return slack(channel);
    case "discord":
      return discord(channel);
    case "http":
      return bridge(channel);
  }
}

/** Asks the platform who the bot is. It neither polls nor opens a socket, so a running bot goes on. */
export async function testConnection(channel: ChannelConfig): Promise<TestResult> {
  const seen = await observe(channel).catch(asRefusal);
  return seen instanceof Error ? { ok: false, error: seen.phrase } : { ok: true, ...seen };
}

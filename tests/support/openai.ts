import OpenAI from "openai";
import { testGateway } from "./gateway";
import type { HarnessOptions } from "./harness";

export const user = (content) => ({ role: "user" as const, content });

export const toolNamed = (name: string) => ({
  type: "function" as const,
  function: { name, parameters: { type: "object", properties: { city: { type: "string" } } } },
});

/** A gateway, a member, and the official client with a token of hers. */
export async function testClient(options: HarnessOptions & { stateless?: boolean } = {}) {
  const t = await testGateway(options);
  const ana = await t.person("ana");
  const { token, id } = await ana.api.tokens.create.mutate({ stateless: options.stateless });
  const completions = () =>
    new OpenAI({ apiKey: token, baseURL: `${t.url}/v1`, maxRetries: 0 }).chat.completions;
  const body = (fields) => ({ model: "tacet", messages: [user("Hi")], ...fields });
  return {
    t,
    ana,
    tokenId: id,
    completions,
    ask: (fields = {}, headers = {}) => completions().create(body(fields), { headers }),
    stream: (fields = {}) => completions().stream(body(fields)),
    listed: async (filter = {}) => (await ana.api.sessions.list.query(filter)).sessions,
  };
}

import { once } from "es-toolkit";
import { COSTLY_QUERY, type Known, type Size, TEXTS, generate } from "./stalls-inputs";
import { type Case, Refused, type Site, keyOf } from "./stalls-site";

/** Takes a turn in which the model makes one call. */
async function call({ site, admin, api, web }: Site, key: string, name: string, input: unknown) {
  let isCalled = false;
  site.model.script(({ tools }) => {
    if (isCalled || !tools.includes(name)) return undefined;
    isCalled = true;
    return { toolCalls: [{ name, arguments: input }] };
  });
  // An address that nobody gave would have to be approved.
  const { error } = await admin.say(key, `Go on with ${web.url}/page`);
  site.model.script(() => undefined);
  const { entries } = await api.chat.history.query({ key, limit: 10, omitFiles: true });
  const { message } = entries.findLast((each) => each.message?.toolName === name) ?? {};
  if (!message || message.isError) throw new Refused(message?.content[0].text ?? error);
}

/** The tools are those that the model is offered in a thread with a file. */
export async function toolCases(site: Site, size: Size): Promise<Case[]> {
  const { api, web } = site;
  const isLimit = size === "limit";
  // A call's arguments count towards the limit on a reply.
  const text = TEXTS.prose(isLimit ? 1e6 : 4000);
  async function withFile(key: string, bytes: number): Promise<string> {
    const uploads = [await site.upload(TEXTS.prose(bytes))];
    await api.chat.send.mutate({ key, message: "Read it.", uploads, wait: true });
    return key;
  }
  const asked = site.site.model.nextRequest(({ tools }) => tools.includes("files"));
  await withFile(site.spare(), 100);
  const thread = once(async () => withFile(await site.copy(size), isLimit ? 1e7 : 1e5));
  const path = `memory/${size}.md`;

  const usual: Known = {
    ...{ path, url: `${web.url}/page`, sessionKey: keyOf(size), offset: 0 },
    ...{ query: isLimit ? COSTLY_QUERY : text.slice(0, 60), content: text, task: text },
    ...{ entryId: undefined, around: undefined, before: undefined },
  };
  const scenes: Record<string, Known> = {
    edit: { oldText: text.slice(0, 2000), newText: "Shorter" },
    files: { name: undefined, page: undefined, part: undefined },
    memory_search: { query: "0" },
    list: { path: "memory" },
    reminder: { text: text.slice(0, 2000), when: "P1D", via: undefined, cancel: undefined },
    sessions_send: { sessionKey: site.spare(), message: text },
    shell: { command: "cat * | tr a-z A-Z > upper.txt; head -c 100000 upper.txt" },
    web_search: { query: text.slice(0, 200) },
  };

  // Those of an MCP server have its name and two underscores in front, and do their work elsewhere.
  const builtIn = (await asked).body.tools.filter((tool) => !tool.function.name.includes("__"));
  return builtIn.map(({ function: { name, parameters } }) => ({
    subject: `tool ${name}`,
    variant: size,
    async prepare() {
      const key = await thread();
      const { version } = await api.memory.read.query({ path }).catch(() => ({}));
      const content = name === "memory_search" ? "0,0\n".repeat(text.length / 4) : text;
      await api.memory.write.mutate({ path, content, version });
      const input = generate(parameters, size, { ...usual, ...scenes[name] });
      return () => call(site, key, name, input);
    },
  }));
}

import { once } from "node:events";
import http from "node:http";
import { text } from "node:stream/consumers";

export const page = (title: string, body: string) =>
  `<!doctype html><html><head><title>${title}</title></head><body><nav><a href="/login">Sign in</a></nav><article>${body}</article></body></html>`;

/**
 * A site on loopback. It also answers searches, by the documented rules of SearXNG and of Brave,
 * with a result for each of its pages.
 */
export async function startSite(pages: Record<string, string | Buffer | http.RequestListener>) {
  const asked: string[] = [];
  const settings = { formats: ["html", "json"], key: "brave-key", overRate: 0 };
  const server = http.createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, url);
    asked.push(request.url);
    const json = (status, body) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    const results = (field) =>
      Object.keys(pages).map((path) => ({
        url: url + path,
        title: `Title of ${path}`,
        [field]: "A snippet",
      }));

    if (pathname === "/search") {
      const form =
        request.method === "POST" ? new URLSearchParams(await text(request)) : searchParams;
      if (!settings.formats.includes(form.get("format"))) return json(403, {});
      return form.get("q")
        ? json(200, { query: form.get("q"), results: results("content") })
        : json(400, {});
    }
    if (pathname === "/res/v1/web/search") {
      const q = searchParams.get("q") ?? "";
      const isValid =
        q &&
        q.length <= 400 &&
        q.split(" ").length <= 50 &&
        Number(searchParams.get("count")) <= 20;
      if (!isValid || request.headers["x-subscription-token"] !== settings.key)
        return json(422, {});
      if (settings.overRate-- > 0) return json(429, {});
      return json(200, { type: "search", web: { results: results("description") } });
    }
    const found = pages[pathname];
    if (typeof found === "function") return found(request, response);
    const type = typeof found === "string" ? "text/html" : "application/octet-stream";
    response.writeHead(found ? 200 : 404, { "content-type": type }).end(found);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${server.address().port}`;
  const url = `http://${host}`;
  return { url, host, asked, settings, close: () => void server.close().closeAllConnections() };
}

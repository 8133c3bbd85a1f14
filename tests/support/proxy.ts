import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import net from "node:net";
import path from "node:path";
import { pipeline } from "node:stream";
import tls from "node:tls";
import { onTestFinished } from "vitest";
import { temporaryFolder } from "./folders";

const LOGIN = "ana:p@ss";

/** A loopback server's address, under a name that only the proxy resolves. */
export const behindProxy = (url: string, protocol = "https") =>
  url.replace(/^http:\/\/127\.0\.0\.1:(\d+)/, `${protocol}://p$1.proxied.test`);

const portOf = (host: string) => Number(/^p(\d+)\.proxied\.test(:|$)/.exec(host)?.[1]);

function certificate() {
  const dir = temporaryFolder();
  const [key, cert] = [path.join(dir, "key.pem"), path.join(dir, "cert.pem")];
  const request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test";
  const names = ["-addext", "subjectAltName=DNS:*.proxied.test"];
  execFileSync("openssl", [...request.split(" "), ...names, "-keyout", key, "-out", cert], {
    stdio: "ignore",
  });
  return { file: cert, key: fs.readFileSync(key), cert: fs.readFileSync(cert) };
}

/**
 * A proxy that wants a password and, as Squid does, tunnels to port 443 only. It ends a tunnel's TLS
 * itself, so that plain loopback servers can stand behind it.
 */
export async function startProxy() {
  const { file, ...pem } = certificate();
  const asked: string[] = [];
  function admit({ url, headers }: http.IncomingMessage, host: string) {
    asked.push(url);
    return headers["proxy-authorization"] === `Basic ${btoa(LOGIN)}` && portOf(host);
  }

  const server = http.createServer((request, response) => {
    const { host, pathname, search } = new URL(request.url);
    const port = admit(request, host);
    if (!port) return void response.writeHead(403).end();
    const { method, headers } = request;
    const target = { host: "127.0.0.1", port, path: pathname + search, method, headers };
    const onward = http.request(target, (answer) => {
      pipeline(answer, response.writeHead(answer.statusCode, answer.headers), () => {});
    });
    request.pipe(onward).on("error", () => response.destroy());
  });
  server.on("connect", (request, socket) => {
    socket.on("error", () => {});
    const port = admit(request, request.url);
    if (!port || !request.url.endsWith(":443")) return void socket.end("HTTP/1.1 403 No\r\n\r\n");
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    const secure = new tls.TLSSocket(socket, { isServer: true, ...pem });
    pipeline(secure, net.connect(port, "127.0.0.1"), secure, () => {});
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());

  const url = `http://${LOGIN.replace("@", "%40")}@127.0.0.1:${server.address().port}`;
  return { url, asked, env: { HTTPS_PROXY: url, http_proxy: url, NODE_EXTRA_CA_CERTS: file } };
}

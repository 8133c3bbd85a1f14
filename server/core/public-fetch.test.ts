import { once } from "node:events";
import http from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { isPublicAddress, publicFetch } from "./public-fetch";

test("only addresses of the open internet are public", () => {
  const open = ["93.184.216.34", "::ffff:93.184.216.34", "2606:2800:220:1::1"];
  const closed = [
    ...["0.0.0.0", "127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.0.1"],
    ...["100.64.0.1", "224.0.0.1", "255.255.255.255", "::", "::1", "fe80::1", "fd00::1"],
    ...["::ffff:10.0.0.1", "::a00:1", "64:ff9b::a00:1", "2002:a00:1::1"],
  ];
  expect([...open, ...closed].filter(isPublicAddress)).toEqual(open);
});

test("a private server is reached only if its host is listed, by whatever name", async () => {
  let requests = 0;
  const server = http.createServer((_, response) => {
    requests++;
    response.writeHead(302, { location: "/again" }).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const { port } = server.address() as AddressInfo;

  for (const host of ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"]) {
    await expect(publicFetch([], `http://${host}:${port}/`)).rejects.toThrow("not public");
  }
  const url = `http://127.0.0.1:${port}/`;
  await expect(publicFetch([`127.0.0.1:${port + 1}`], url)).rejects.toThrow("not public");
  expect([(await publicFetch([`127.0.0.1:${port}`], url)).status, requests]).toEqual([302, 1]);
});

import { expect, test } from "vitest";
import { proxyRules } from "./proxy-rules";

const via = (env, target: string) => proxyRules(env)(new URL(target))?.host;

test("each scheme has its variable, in either case", () => {
  const env = { HTTPS_PROXY: "upper.test:1", https_proxy: "", http_proxy: "http://lower.test:2" };
  expect(via(env, "https://a.test")).toBe("upper.test:1");
  expect(via(env, "http://a.test")).toBe("lower.test:2");
  expect(via({ HTTP_PROXY: "proxy.test" }, "https://a.test")).toBeUndefined();
  expect(proxyRules({ NO_PROXY: "a.test", HTTP_PROXY: "" })).toBeUndefined();
});

test.each([
  ["*", "https://a.test", true],
  ["b.test, A.test", "https://api.a.test", true],
  [".a.test", "https://a.test", true],
  ["*.a.test", "https://api.a.test", true],
  ["a.test", "https://aa.test", false],
  ["a.test:443", "https://a.test", true],
  ["a.test:8443", "https://a.test", false],
  ["192.0.2.0/24", "https://192.0.2.7", true],
  ["192.0.2.0/24,192.0.2.0/99", "https://198.51.100.7", false],
  ["2001:db8::1", "https://[2001:db8::1]", true],
  ["2001:db8::/32", "https://[2001:db8::1]:8443", true],
])("NO_PROXY=%s exempts %s: %s", (NO_PROXY, target, exempt) => {
  expect(via({ HTTPS_PROXY: "proxy.test", NO_PROXY }, target) === undefined).toBe(exempt);
});

test("this machine's own servers are reached through no other machine", () => {
  expect(via({ HTTP_PROXY: "proxy.test" }, "http://localhost:11434")).toBeUndefined();
  expect(via({ HTTP_PROXY: "127.0.0.1:3128" }, "http://localhost:11434")).toBe("127.0.0.1:3128");
});

test("a bad address is refused by name, without its password", () => {
  expect(() => proxyRules({ HTTPS_PROXY: "socks5://ana:secret@proxy.test" })).toThrow(
    /^HTTPS_PROXY must be(?!.*secret)/,
  );
});

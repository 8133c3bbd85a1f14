// Loaded into every gateway under test, so that no library can fall back on its real service.
import dns from "node:dns";
import { isIP } from "node:net";

export const loopbackOnly = (lookup) => (name, options, callback) => {
  if (isIP(name) || name === "localhost") return lookup(name, options, callback);
  const error = Object.assign(new Error(`Tests do not resolve ${name}`), { code: "ENOTFOUND" });
  process.nextTick(callback ?? options, error);
};

dns.lookup = loopbackOnly(dns.lookup);

import { z } from "zod";
import { httpUrl, section } from "./values";

const domain = z
  .string()
  .toLowerCase()
  .regex(/^[a-z0-9-]+(\.[a-z0-9-]+)*$/, 'must be a domain such as "example.com"');

const oidc = section({
  issuer: httpUrl.transform((url) => url.replace(/\/$/, "")),
  clientId: z.string().min(1),
  clientSecret: z.string().min(1),
  /** Left out, any verified address may join. */
  allowedDomains: z.array(domain).optional(),
  /** What someone becomes at their first sign-in. */
  role: z.enum(["viewer", "member"]).default("member"),
  /** The claim that lists a person's groups. Left out, only admins put people in groups. */
  groupsClaim: z.string().min(1).optional(),
  /** Asked for beside `openid` and `email`. Some providers send groups only under a scope. */
  scopes: z.array(z.string().regex(/^\S+$/, "must be one word")).max(20).default([]),
  name: z.string().min(1).default("single sign-on"),
});
export type OidcConfig = z.output<typeof oidc>;

export const tracingSection = section({
  /** An OTLP/HTTP collector's whole address for traces, which usually ends in `/v1/traces`. */
  endpoint: httpUrl,
  headers: z.record(z.string(), z.string()).default({}),
  serviceName: z.string().min(1).default("tacet"),
});
export type TracingConfig = z.output<typeof tracingSection>;

export const gatewaySection = section({
  port: z.int().min(0).max(65_535).default(18_789),
  bind: z.string().min(1).default("127.0.0.1"),
  publicUrl: httpUrl.optional(),
  /** The addresses whose X-Forwarded-For is believed. */
  trustedProxies: z.array(z.union([z.ipv4(), z.ipv6()], "must be an IP address")).default([]),
  auth: section({ oidc: oidc.optional() }).prefault({}),
});

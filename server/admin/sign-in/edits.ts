import { isEqual } from "es-toolkit";
import get from "es-toolkit/compat/get";
import { type Edit, requireLiteral } from "../../config/edit";
import type { ConfigFile } from "../../config/file";
import type { OidcConfig } from "../../config/gateway";
import type { Role } from "../../core/actor";
import { GatewayError } from "../../core/errors";
import { phrase } from "../../core/phrase";

export const OIDC_PATH = ["gateway", "auth", "oidc"];

/** An empty text or list stands for a key that is left out. */
export interface ProviderFields extends Pick<OidcConfig, "emailTrust" | "role"> {
  name: string;
  issuer: string;
  clientId: string;
  allowedDomains: string[];
  scopes: string[];
  groupsClaim: string;
  rolesClaim: string;
  roles: Record<Role, string[]>;
}

/** What is left out stays as it is. */
export type ProviderForm = Partial<ProviderFields & { clientSecret: string }>;

const NO_ROLES = { admin: [], member: [], viewer: [] };

const BLANK: ProviderFields = {
  name: "",
  issuer: "",
  clientId: "",
  emailTrust: "email_verified",
  role: "member",
  allowedDomains: [],
  scopes: [],
  groupsClaim: "",
  rolesClaim: "",
  roles: NO_ROLES,
};

/** As written and without the secret, so that nothing from the environment reaches a browser. */
export function providerFields(file: ConfigFile): ProviderFields {
  const { clientSecret, ...written } = get(file.written(), OIDC_PATH, {}) as ProviderForm;
  return { ...BLANK, ...written, roles: { ...NO_ROLES, ...written.roles } };
}

/** Edits for just the fields that differ. A stored secret never goes to another issuer. */
export function providerEdits(file: ConfigFile, form: ProviderForm): Edit[] {
  const before = providerFields(file);
  const changed = Object.entries(form).filter(
    ([key, value]) => value !== undefined && !isEqual(value, get(before, key)),
  );
  const edits = changed.map(([key, value]) => ({
    path: [...OIDC_PATH, key],
    value: value === "" || isEqual(value, []) ? undefined : value,
  }));
  requireLiteral(edits);
  if (changed.some(([key]) => key === "issuer") && !form.clientSecret) {
    const why = before.issuer
      ? phrase("enter it again, since the issuer has changed.")
      : phrase("is required");
    throw new GatewayError("bad_request", phrase("clientSecret: {why}", { why }));
  }
  return edits;
}

import type { ProviderFields } from "@/server/admin/sign-in/edits";
import { t } from "../lib/i18n";

interface Preset {
  label: string;
  issuer: string;
  hint: string;
  fields: Pick<ProviderFields, "name" | "emailTrust">;
}

export const PRESETS: Preset[] = [
  {
    label: t("Another OpenID Connect provider"),
    issuer: "https://id.example.com",
    hint: t("Register Tacet there as a confidential web client."),
    fields: { name: "", emailTrust: "email_verified" },
  },
  {
    label: "Microsoft Entra",
    issuer: "https://login.microsoftonline.com/TENANT-ID/v2.0",
    hint: t(
      "Under Token configuration, add the optional claims email and xms_edov to the ID token. App roles come in the claim roles.",
    ),
    fields: { name: "Microsoft", emailTrust: "xms_edov" },
  },
  {
    label: "Google",
    issuer: "https://accounts.google.com",
    hint: t(
      "Google sends no groups or roles. List your domains below, or anyone with a Google account can join.",
    ),
    fields: { name: "Google", emailTrust: "email_verified" },
  },
  {
    label: "Keycloak",
    issuer: "https://keycloak.example.com/realms/REALM",
    hint: t(
      "Realm roles come in the claim realm_access.roles, once their mapper adds them to the ID token.",
    ),
    fields: { name: "Keycloak", emailTrust: "email_verified" },
  },
  {
    label: "Authentik",
    issuer: "https://authentik.example.com/application/o/SLUG/",
    hint: t(
      "Choose a signing key for the provider there. Groups come in the claim groups, with the scope profile.",
    ),
    fields: { name: "Authentik", emailTrust: "always" },
  },
];

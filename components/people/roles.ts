import type { Role } from "@/server/core/actor";

export const ROLES: { value: Role; label: string; hint: string }[] = [
  { value: "viewer", label: "Viewer", hint: "Viewers read what the team shares." },
  { value: "member", label: "Member", hint: "Members chat in threads of their own." },
  { value: "admin", label: "Admin", hint: "Admins run the gateway and can review every thread." },
];

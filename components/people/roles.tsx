import type { ReactNode } from "react";
import type { Role } from "@/server/core/actor";

export const ROLE_HINTS: Record<Role, string> = {
  viewer: "Viewers read what the team shares.",
  member: "Members chat in threads of their own.",
  admin: "Admins run the gateway and can review every thread.",
};

/** A form's field named `role`. */
export function RoleChoice({ initial }: { initial: Role }): ReactNode {
  return (
    <fieldset>
      <legend className="mb-1.5 text-sm font-medium">Role</legend>
      <div className="divide-y overflow-hidden rounded-xl border">
        {Object.entries(ROLE_HINTS).map(([role, hint]) => (
          <label
            key={role}
            className="flex cursor-pointer items-center gap-3 px-3 py-2 text-sm has-checked:bg-accent/6"
          >
            <input
              type="radio"
              name="role"
              value={role}
              defaultChecked={role === initial}
              className="accent-accent"
            />
            <span>
              <span className="block font-medium capitalize">{role}</span>
              <span className="text-xs text-soft">{hint}</span>
            </span>
          </label>
        ))}
      </div>
    </fieldset>
  );
}

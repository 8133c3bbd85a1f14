import { LogOut, Settings, ShieldCheck, SquarePen, SunMoon } from "lucide-react";
import { useRouter } from "next/navigation";
import { signOut } from "../shell/account-menu";
import { useMe } from "../shell/me";
import { THEMES, setTheme } from "../shell/theme";
import type { Action } from "../threads/actions";

/** What can be done from any screen. */
export function useGlobalCommands(): Action[] {
  const router = useRouter();
  const { isAdmin } = useMe();
  return [
    { name: "New thread", icon: SquarePen, run: () => router.push("/") },
    { name: "Settings", icon: Settings, run: () => router.push("/settings") },
    ...(isAdmin ? [{ name: "Admin", icon: ShieldCheck, run: () => router.push("/admin") }] : []),
    ...THEMES.map(({ value, label }) => ({
      name: `${label} theme`,
      icon: SunMoon,
      run: () => setTheme(value),
    })),
    { name: "Sign out", icon: LogOut, run: () => void signOut() },
  ];
}

export const THEMES = [
  { value: "system", label: "System" },
  { value: "light", label: "Light" },
  { value: "dark", label: "Dark" },
];

export const currentTheme = (): string => document.documentElement.dataset.theme ?? "system";

/** A cookie, so that the server can send the next page already in that theme. */
export function setTheme(theme: string): void {
  document.documentElement.dataset.theme = theme;
  document.cookie = `tacet.theme=${theme}; path=/; max-age=31536000; samesite=lax`;
}

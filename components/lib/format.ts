import { language, locale, t } from "./i18n";

const compact = new Intl.NumberFormat(locale, { notation: "compact", maximumFractionDigits: 1 });
const relative = new Intl.RelativeTimeFormat(locale);
const DAY_AND_TIME = {
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
} as const;
const thisYear = new Intl.DateTimeFormat(locale, DAY_AND_TIME);
const otherYear = new Intl.DateTimeFormat(locale, { ...DAY_AND_TIME, year: "numeric" });

export const formatCount = (count: number): string => count.toLocaleString(locale);

export const formatCompact = (count: number): string => compact.format(count).replace("K", "k");

export const formatTime = (time: number): string =>
  (new Date(time).getFullYear() === new Date().getFullYear() ? thisYear : otherYear).format(time);

export const formatPercent = (percent: number): string =>
  (percent / 100).toLocaleString(locale, { style: "percent" });

export const dollarFormat = (digits?: Intl.NumberFormatOptions): Intl.NumberFormat =>
  new Intl.NumberFormat(locale, {
    style: "currency",
    currency: "USD",
    currencyDisplay: "narrowSymbol",
    ...digits,
  });

export function formatRelative(time: number, now: number): string {
  const minutes = Math.round((time - now) / 60_000);
  const hours = Math.round(minutes / 60);
  if (minutes === 0) return t("just now");
  if (Math.abs(minutes) < 60) return relative.format(minutes, "minute");
  if (Math.abs(hours) < 48) return relative.format(hours, "hour");
  return relative.format(Math.round(hours / 24), "day");
}

/** In powers of 1,024, as the configuration's sizes are. */
export function formatBytes(bytes: number): string {
  const units = ["B", "KB", "MB", "GB", "TB"];
  const power = Math.min(units.length - 1, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${(bytes / 1024 ** power).toLocaleString(locale, { maximumFractionDigits: 1 })} ${units[power]}`;
}

export const UNITS = { day: 86_400_000, hour: 3_600_000, minute: 60_000, second: 1000 };
export type Unit = keyof typeof UNITS;

/** In the largest unit that gives a whole number. */
export function inUnits(ms: number): [count: number, unit: Unit] {
  const unit = (Object.keys(UNITS) as Unit[]).find((unit) => ms % UNITS[unit] === 0) ?? "second";
  return [ms / UNITS[unit], unit];
}

/** How long something took, roughly. */
export function formatElapsed(ms: number): string {
  if (ms < 60_000) return t("{seconds, number, ::.#} s", { seconds: ms / 1000 });
  if (ms < 3_600_000) return t("{minutes, number, integer} min", { minutes: ms / 60_000 });
  return t("{hours, number, ::.0} h", { hours: ms / 3_600_000 });
}

export function formatDuration(ms: number): string {
  const [count, unit] = inUnits(ms);
  return count.toLocaleString(locale, { style: "unit", unit, unitDisplay: "long" });
}

/** As in "ana, ben, cleo and 4 others". */
export function formatNames(names: string[]): string {
  const others = t("{count, number} others", { count: names.length - 3 });
  const shown = names.length > 4 ? [...names.slice(0, 3), others] : names;
  return new Intl.ListFormat(language === "en" ? "en-GB" : locale).format(shown);
}

import { type ReactNode, useState } from "react";
import type { Schedule } from "@/server/core/automation";
import { UNITS, type Unit, inUnits } from "../lib/format";
import { t } from "../lib/i18n";
import { browserTimeZone } from "../shell/use-browser-time-zone";
import { Field, Input, Options, Select, type ValueOf } from "../ui/field";

/** As `datetime-local` wants it: the browser's wall-clock time, without a zone. */
const toLocal = (time: number): string =>
  new Date(time - new Date(time).getTimezoneOffset() * 60_000).toISOString().slice(0, 16);

export function readSchedule(valueOf: ValueOf, before?: Schedule): Schedule {
  switch (valueOf("kind")) {
    case "at":
      // The field drops seconds, and that must not count as a change.
      if (before?.kind === "at" && toLocal(before.at) === valueOf("at")) return before;
      return { kind: "at", at: new Date(valueOf("at")).getTime() };
    case "every":
      return {
        kind: "every",
        everyMs: Math.round(Number(valueOf("count")) * UNITS[valueOf("unit") as Unit]),
      };
    default:
      return { kind: "cron", expr: valueOf("expr"), tz: valueOf("tz").trim() };
  }
}

const UNIT_NAMES: Record<Unit, string> = {
  day: t("days"),
  hour: t("hours"),
  minute: t("minutes"),
  second: t("seconds"),
};

export function ScheduleFields({ schedule }: { schedule?: Schedule }): ReactNode {
  const [kind, setKind] = useState<string>(schedule?.kind ?? "cron");
  const [count, unit] = inUnits(schedule?.kind === "every" ? schedule.everyMs : UNITS.hour);
  const { expr, tz } =
    schedule?.kind === "cron" ? schedule : { expr: "0 9 * * MON-FRI", tz: browserTimeZone() };
  return (
    <>
      <Field label={t("Runs")}>
        <Select name="kind" value={kind} onChange={(event) => setKind(event.target.value)}>
          <option value="cron">{t("At set times")}</option>
          <option value="every">{t("At an interval")}</option>
          <option value="at">{t("Once")}</option>
        </Select>
      </Field>
      {kind === "cron" && (
        <div className="grid gap-3 sm:grid-cols-2">
          <Field
            label={t("Cron expression")}
            hint={t("Minute hour day month weekday, or a time such as 9:00 for every day")}
          >
            <Input
              name="expr"
              required
              defaultValue={expr}
              spellCheck={false}
              className="font-mono"
            />
          </Field>
          <Field label={t("Time zone")}>
            <Input name="tz" required defaultValue={tz} list="time-zones" />
          </Field>
          <datalist id="time-zones">
            {Intl.supportedValuesOf("timeZone").map((zone) => (
              <option key={zone} value={zone} />
            ))}
          </datalist>
        </div>
      )}
      {kind === "every" && (
        <div className="grid grid-cols-2 gap-3">
          <Field label={t("Every")}>
            <Input name="count" type="number" min={1} step="any" required defaultValue={count} />
          </Field>
          <Field label={t("Unit")}>
            <Select name="unit" defaultValue={unit}>
              <Options labels={UNIT_NAMES} />
            </Select>
          </Field>
        </div>
      )}
      {kind === "at" && (
        <Field label={t("Date and time")} hint={t("In this browser’s time zone")}>
          <Input
            name="at"
            type="datetime-local"
            required
            defaultValue={schedule?.kind === "at" ? toLocal(schedule.at) : ""}
          />
        </Field>
      )}
    </>
  );
}

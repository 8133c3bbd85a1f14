export const SEVERITIES = ["critical", "warn", "info"] as const;
export type Severity = (typeof SEVERITIES)[number];

export interface Finding {
  checkId: string;
  severity: Severity;
  title: string;
  remediation: string;
}

/** Lets a check be written as `condition && finding`. */
export type Findings = (Finding | false)[];

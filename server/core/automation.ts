export type Schedule =
  | { kind: "at"; at: number }
  | { kind: "every"; everyMs: number }
  | { kind: "cron"; expr: string; tz: string };

/** Where background output goes. `last` is the last route of the agent's main session. */
export type Recipient = "none" | "last" | { channel: string; to: string; threadId?: string };

/** What an admin decides about a cron job. */
export interface JobSettings {
  name: string;
  agentId: string;
  enabled: boolean;
  schedule: Schedule;
  /** `main` leaves the message as a system event, and so uses none of the fields after `message`. */
  target: "isolated" | "main";
  message: string;
  model: string | null;
  timeoutSeconds: number;
  delivery: Recipient;
}

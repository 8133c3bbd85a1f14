import type { Route } from "./session";

/** `unknown`: a part left the gateway and no answer came back, so it may or may not have arrived. */
export type DeliveryStatus = "pending" | "sending" | "sent" | "failed" | "unknown";

/** A message for a chat platform. */
export interface Outgoing {
  /** A second message of the same id is dropped. */
  id: string;
  /** The session that it comes from. It is removed with that session. */
  key: string | null;
  route: Route;
  text: string;
}

/** A message in the outbox. Its `text` is what is still to be sent. */
export interface Delivery extends Outgoing {
  status: DeliveryStatus;
  partsSent: number;
  /** Why it has not been seen to arrive. It stays while it is tried again, and once dismissed. */
  cause: string | null;
  createdAt: number;
}

export const newDelivery = (outgoing: Outgoing, createdAt: number): Delivery => ({
  ...outgoing,
  status: "pending",
  partsSent: 0,
  cause: null,
  createdAt,
});

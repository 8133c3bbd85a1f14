import { GatewayError, codeOf } from "../../core/errors";
import { type Phrase, phrase } from "../../core/phrase";

export const signInNeeded = (): GatewayError =>
  new GatewayError(
    "unauthorized",
    phrase("The MCP server needs you to sign in again, under Settings → Connections."),
  );

/** An error's own text can quote the server's address or command line, which may hold a secret. */
export function safeCauseOf(error: unknown): string | Phrase {
  const code = codeOf(error) ?? (error instanceof Error ? codeOf(error.cause) : undefined);
  return code ?? phrase("no reason given");
}

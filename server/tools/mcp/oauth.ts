import {
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  auth,
  extractWWWAuthenticateParams,
} from "@modelcontextprotocol/sdk/client/auth.js";
import { OAuthError } from "@modelcontextprotocol/sdk/server/auth/errors.js";
import type {
  OAuthClientInformationMixed,
  OAuthTokens,
} from "@modelcontextprotocol/sdk/shared/auth.js";
import type { McpServerConfig } from "../../config/tools";
import { GatewayError } from "../../core/errors";
import { phrase } from "../../core/phrase";
import { oneLine } from "../../core/text";
import { safeCauseOf } from "./failures";
import type { Fetch } from "./link";

/** One person's sign-in to one server, from its first step on. */
export interface SignIn {
  redirectUrl: string;
  /** Where the authorization server is. It is kept, so that tokens only ever go back there. */
  discovery?: OAuthDiscoveryState;
  client?: OAuthClientInformationMixed;
  verifier?: string;
  tokens?: OAuthTokens;
}

/** The steps of the protocol's OAuth. Each changes `signIn`, and the caller stores it. */
export class OAuthFlow {
  private readonly serverUrl: string;
  private readonly fetchFn: Fetch;

  constructor(
    private readonly config: McpServerConfig,
    fetch: Fetch,
    private readonly signIn: SignIn,
  ) {
    this.serverUrl = config.url ?? "";
    this.fetchFn = (url, init) =>
      fetch(url, { ...init, signal: AbortSignal.timeout(Math.ceil(config.timeoutSeconds * 1000)) });
  }

  /** Returns the address at which the person signs in. */
  async begin(state: string): Promise<string> {
    const { serverUrl, fetchFn, config } = this;
    let address: URL | undefined;
    try {
      // A server names its authorization server when it turns a request away.
      const refusal = await fetchFn(serverUrl, { method: "POST", headers: config.headers });
      await refusal.body?.cancel();
      const named = extractWWWAuthenticateParams(refusal);
      const provider = { ...this.provider((url) => (address = url)), state: () => state };
      const scope = config.oauth?.scope ?? named.scope;
      await auth(provider, { ...named, scope, serverUrl, fetchFn });
    } catch (error) {
      throw this.explain(error);
    }
    if (address && ["http:", "https:"].includes(address.protocol)) return address.href;
    throw new GatewayError(
      "unavailable",
      phrase("The server named no web page at which to sign in."),
    );
  }

  async finish(authorizationCode: string): Promise<void> {
    const { serverUrl, fetchFn } = this;
    await auth(this.provider(), { serverUrl, fetchFn, authorizationCode }).catch((error) => {
      throw this.explain(error);
    });
    delete this.signIn.verifier;
  }

  /** False if that did not give a new access token. A refresh token that is refused is dropped. */
  async refresh(): Promise<boolean> {
    const { serverUrl, fetchFn, signIn } = this;
    if (!signIn.tokens?.refresh_token) return false;
    const result = await auth(this.provider(), { serverUrl, fetchFn }).catch((error) => {
      throw this.explain(error);
    });
    return result === "AUTHORIZED";
  }

  private provider(redirect: (url: URL) => void = () => {}): OAuthClientProvider {
    const { signIn } = this;
    const { clientId, clientSecret } = this.config.oauth ?? {};
    return {
      redirectUrl: signIn.redirectUrl,
      clientMetadata: {
        client_name: "Tacet",
        redirect_uris: [signIn.redirectUrl],
        grant_types: ["authorization_code", "refresh_token"],
        response_types: ["code"],
        token_endpoint_auth_method: "none",
      },
      clientInformation: () =>
        clientId ? { client_id: clientId, client_secret: clientSecret } : signIn.client,
      saveClientInformation: (client) => void (signIn.client = clientId ? undefined : client),
      discoveryState: () => signIn.discovery,
      saveDiscoveryState: (discovery) => void (signIn.discovery = discovery),
      tokens: () => signIn.tokens,
      saveTokens: (tokens) => void (signIn.tokens = tokens),
      codeVerifier: () => signIn.verifier ?? "",
      saveCodeVerifier: (verifier) => void (signIn.verifier = verifier),
      invalidateCredentials: () => void delete signIn.tokens,
      redirectToAuthorization: redirect,
    };
  }

  private explain(cause: unknown): GatewayError {
    if (cause instanceof GatewayError) return cause;
    const { discovery, client } = this.signIn;
    const registers = discovery?.authorizationServerMetadata?.registration_endpoint;
    const message =
      discovery && !registers && !client && !this.config.oauth?.clientId
        ? phrase("The server offers no OAuth sign-in, or needs a client ID from its makers.")
        : cause instanceof OAuthError
          ? phrase("The server refused the sign-in ({errorCode}).", {
              errorCode: oneLine(cause.errorCode, 100),
            })
          : phrase("The server's sign-in failed ({cause}).", { cause: safeCauseOf(cause) });
    return new GatewayError("unavailable", message, { cause });
  }
}

import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import http from "node:http";
import type { AddressInfo } from "node:net";
import Provider from "oidc-provider";

export interface Identity {
  sub: string;
  email?: string;
  email_verified?: boolean;
  groups?: string[];
}

/** A real OpenID provider on loopback. It signs every visitor in as the latest `identity`. */
export async function startIdentityProvider(gatewayUrl: string) {
  const server = http.createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  // Cookies ignore ports, so it has another host name than the gateway.
  const issuer = `http://localhost:${(server.address() as AddressInfo).port}`;
  const settings = { issuer, clientId: "tacet", clientSecret: "secret" };
  const state = { identity: { sub: "nobody" } as Identity };

  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const provider = new Provider(issuer, {
    clients: [
      {
        client_id: settings.clientId,
        client_secret: settings.clientSecret,
        redirect_uris: [`${gatewayUrl}/api/auth/callback/oidc`],
      },
    ],
    claims: { openid: ["sub"], email: ["email", "email_verified"], groups: ["groups"] },
    findAccount: (_, accountId) => ({ accountId, claims: () => state.identity }),
    features: { devInteractions: { enabled: false } },
    jwks: { keys: [privateKey.export({ format: "jwk" })] },
    cookies: { keys: ["cookie key"] },
    ttl: { AccessToken: 60, Grant: 60, IdToken: 60, Interaction: 60, Session: 60 },
  });
  const serve = provider.callback();

  async function logIn(request, response) {
    const accountId = state.identity.sub;
    const grant = new provider.Grant({ accountId, clientId: settings.clientId });
    grant.addOIDCScope("openid email groups");
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    await provider.interactionFinished(request, response, result);
  }
  server.on("request", (request, response) => {
    void (request.url.startsWith("/interaction/") ? logIn : serve)(request, response);
  });

  return Object.assign(state, {
    settings,
    close() {
      server.close();
      server.closeAllConnections();
    },
  });
}

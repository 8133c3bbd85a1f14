import fs from "node:fs";
import os from "node:os";
import type { GetConfig } from "../config/schema";
import { GatewayError } from "../core/errors";
import type { AdmitToCodex } from "../models/models";
import { audiencesOf, isOpenTo } from "../access/audience";
import type { Reaches } from "./reach";

const SETTINGS: Record<string, string> = { channel: "allowChannels", hook: "allowHooks" };

/** Codex's shell can read the whole state directory, so it has the rule of an MCP server. */
export const codexAdmission =
  (config: GetConfig, reaches: Reaches): AdmitToCodex =>
  async (session, opener) => {
    // An admin's connection test, which has neither a row nor a shell.
    if (session.kind === "probe" && session.incognito) return os.tmpdir();
    const reach = await reaches.of(session);
    const { codex } = config().models;
    const refused = audiencesOf(session, reach, opener).find((each) => !isOpenTo(each, codex));
    if (refused) {
      const message = `Codex has a shell on the gateway's machine, so it is not open to this chat. Choose another model, or ask an admin to set models.codex.${SETTINGS[refused] ?? "roles"}.`;
      throw new GatewayError("forbidden", message);
    }
    fs.mkdirSync(reach.workspace.root, { recursive: true });
    return reach.workspace.root;
  };

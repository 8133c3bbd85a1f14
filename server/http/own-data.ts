import { pipeline } from "node:stream/promises";
import { requireScope } from "../core/actor";
import { paced } from "../core/pace";
import type { Gateway } from "../gateway";
import type { Authenticate } from "./authenticate";
import type { Door } from "./exchange";

/** `GET /api/my-data` streams all that is the caller's as one ZIP file. */
export const ownDataDoor = (gateway: Gateway, authenticate: Authenticate): Door => ({
  prefix: "/api/my-data",
  async handle(request, response) {
    const actor = requireScope(await authenticate(request), "operator.read");
    const { filename, zip } = await gateway.ownData.open(actor);
    response.writeHead(200, {
      "content-type": "application/zip",
      "content-disposition": `attachment; filename="${filename}"`,
    });
    await pipeline(zip, paced, response);
  },
});

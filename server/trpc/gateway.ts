import { audienceOfPerson } from "../access/audience";
import { healthOf } from "../admin/health";
import { VERSION } from "../core/package";
import { adminProcedure, readProcedure, router } from "./procedures";

export const gatewayRouter = router({
  /** What a new thread can be started with. */
  options: readProcedure.query(async ({ ctx: { gateway, actor } }) => {
    const config = gateway.config();
    return {
      agents: await gateway.agentDirectory.list(actor),
      models: gateway.models
        .list([audienceOfPerson(actor)])
        .map(({ ref, name, window, efforts }) => ({ ref, name, window, efforts })),
      lastModel: await gateway.lastModels.of(actor),
      incognito: config.session.incognito,
      reviewAccess: config.review.access,
      startsIncognito: await gateway.incognito.isDefaultFor(actor),
    };
  }),

  health: adminProcedure.query(({ ctx }) => healthOf(ctx.gateway)),

  status: adminProcedure.query(async ({ ctx: { gateway, actor } }) => ({
    version: VERSION,
    startedAt: Math.round(performance.timeOrigin),
    configProblem: gateway.configFile.problem,
    path: gateway.state.database,
    ...(await gateway.directory.count(actor)),
  })),
});

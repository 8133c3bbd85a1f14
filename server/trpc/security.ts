import { auditSecurity } from "../admin/security/audit";
import { adminProcedure, router } from "./procedures";

export const securityRouter = router({
  audit: adminProcedure.query(({ ctx: { gateway } }) => auditSecurity(gateway, gateway.bind)),
});

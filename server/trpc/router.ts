import { chatRouter } from "./chat";
import { doctorRouter } from "./doctor";
import { gatewayRouter } from "./gateway";
import { importsRouter } from "./imports";
import { memoryRouter } from "./memory";
import { auditRouter, authRouter, tokensRouter, usersRouter } from "./people";
import { router } from "./procedures";
import { sessionsRouter } from "./sessions";

export const appRouter = router({
  audit: auditRouter,
  auth: authRouter,
  chat: chatRouter,
  doctor: doctorRouter,
  gateway: gatewayRouter,
  imports: importsRouter,
  memory: memoryRouter,
  sessions: sessionsRouter,
  tokens: tokensRouter,
  users: usersRouter,
});

export type AppRouter = typeof appRouter;

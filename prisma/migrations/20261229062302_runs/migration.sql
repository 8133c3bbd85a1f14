-- A run gains its principals, origin and state, and takes over the tables Task and Errand.
CREATE TABLE "new_Run" (
    "seq" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "id" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "principals" JSONB NOT NULL,
    "origin" TEXT NOT NULL,
    "state" TEXT NOT NULL,
    "idempotencyKey" TEXT,
    "message" JSONB,
    "entryId" TEXT,
    "route" JSONB,
    "requesterKey" TEXT,
    "jobId" TEXT,
    "name" TEXT,
    "timeoutSeconds" REAL,
    "result" JSONB,
    "bytes" INTEGER NOT NULL,
    "attempts" INTEGER NOT NULL,
    "receivedAt" BIGINT NOT NULL,
    "endedAt" BIGINT,
    CONSTRAINT "Run_key_fkey" FOREIGN KEY ("key") REFERENCES "Session" ("key") ON DELETE CASCADE ON UPDATE CASCADE
);

-- The runs that are no task's. An open one acts for the author of its message, which is the newest
-- user message of the transcript once its turn has begun. Without an author it acts for the owner.
WITH "Request" AS (
    SELECT r.*, s."ownerId", s."agentId", iif(r."result" IS NULL, coalesce(r."message", (
        SELECT e."json" -> '$.message' FROM "Entry" e
        WHERE e."sessionId" = s."sessionId" AND e."json" ->> '$.message.role' = 'user'
        ORDER BY e."seq" DESC LIMIT 1)), NULL) AS "request"
    FROM "Run" r JOIN "Session" s USING ("key")
    WHERE NOT EXISTS (SELECT 1 FROM "Task" t WHERE t."childKey" = r."key" AND t."id" = r."idempotencyKey")
), "Known" AS (
    SELECT *, "request" ->> '$.author.id' AS "author", "request" ->> '$.synthetic' AS "synthetic",
        "idempotencyKey" IS 'heartbeat:' || "id" AS "isBeat"
    FROM "Request"
)
INSERT INTO "new_Run" ("seq", "id", "key", "principals", "origin", "state", "idempotencyKey",
    "message", "route", "requesterKey", "result", "bytes", "attempts", "receivedAt", "endedAt")
SELECT "seq", "id", "key",
    json_array(CASE
        WHEN "isBeat" THEN json_object('kind', 'heartbeat')
        WHEN "author" = '(command line)' THEN json_object('kind', 'operator')
        WHEN instr("author", ':') THEN json_object('kind', 'sender', 'identity', "author", 'personId', "ownerId")
        WHEN coalesce("author", "ownerId") IS NOT NULL
            THEN json_object('kind', 'person', 'personId', coalesce("author", "ownerId"))
        ELSE json_object('kind', 'unknown') END),
    CASE WHEN "isBeat" THEN 'heartbeat' WHEN "synthetic" IS NULL THEN 'message'
        WHEN "idempotencyKey" IS NULL THEN 'session' ELSE 'report' END,
    CASE "status" WHEN 'ok' THEN 'succeeded' WHEN 'error' THEN 'failed'
        WHEN 'aborted' THEN 'cancelled' ELSE "status" END,
    "idempotencyKey", "message", "route", iif("isBeat", 'agent:' || "agentId" || ':main', NULL),
    "result", "bytes", "attempts", "receivedAt", iif("result" IS NULL, NULL, "receivedAt")
FROM "Known";

-- Each task, with its run if that is still there. One whose turn ended before its outcome was
-- recorded stays open: the next start finds the reply in the transcript, and delivers it.
WITH "Joined" AS (
    SELECT t.*, e."jobId", e."name", e."timeoutSeconds", e."delivery", s."ownerId",
        r."id" AS "liveId", r."message", r."attempts", s."route" AS "childRoute",
        iif(t."kind" = 'subagent', t."id", e."idempotencyKey") AS "idempotencyKey",
        CASE
            WHEN t."endedAt" IS NOT NULL THEN t."status"
            WHEN r."id" IS NULL THEN 'lost'
            WHEN EXISTS (SELECT 1 FROM "Run" report
                WHERE report."key" = t."requesterKey" AND report."idempotencyKey" = t."id") THEN 'succeeded'
            WHEN r."status" = 'aborted' THEN 'cancelled'
            WHEN r."status" = 'queued' THEN 'queued'
            ELSE 'running' END AS "state"
    FROM "Task" t
    JOIN "Session" s ON s."key" = t."childKey"
    LEFT JOIN "Errand" e ON e."taskId" = t."id"
    LEFT JOIN "Run" r ON r."key" = t."childKey" AND r."idempotencyKey" = t."id"
)
INSERT INTO "new_Run" ("id", "key", "principals", "origin", "state", "idempotencyKey", "message",
    "route", "requesterKey", "jobId", "name", "timeoutSeconds", "bytes", "attempts", "receivedAt",
    "endedAt")
SELECT coalesce("liveId", "runId", "id"), "childKey",
    json_array(CASE
        WHEN "kind" <> 'subagent' THEN json_object('kind', "kind")
        WHEN "ownerId" IS NOT NULL THEN json_object('kind', 'person', 'personId', "ownerId")
        ELSE json_object('kind', 'unknown') END),
    "kind", "state", "idempotencyKey", iif("state" = 'queued', "message", NULL),
    CASE
        WHEN "kind" = 'subagent' THEN "childRoute"
        WHEN json_type("delivery") = 'object' THEN json_set("delivery", '$.accountId', 'default')
        WHEN "delivery" ->> '$' = 'last' THEN (
            SELECT main."route" FROM "Session" main
            WHERE main."key" = "requesterKey" AND main."visibility" <> 'team'
                AND (SELECT count(*) FROM "MainSender" m WHERE m."key" = main."key") <= 1)
    END,
    "requesterKey", "jobId", "name", "timeoutSeconds", 0, coalesce("attempts", 0), "createdAt",
    iif("state" IN ('queued', 'running'), NULL, coalesce("endedAt", "createdAt"))
FROM "Joined" ORDER BY "createdAt";

DROP TABLE "Errand";
DROP TABLE "Task";
DROP TABLE "Run";
ALTER TABLE "new_Run" RENAME TO "Run";
CREATE UNIQUE INDEX "Run_id_key" ON "Run"("id");
CREATE INDEX "Run_requesterKey_idempotencyKey_idx" ON "Run"("requesterKey", "idempotencyKey");
CREATE UNIQUE INDEX "Run_key_idempotencyKey_key" ON "Run"("key", "idempotencyKey");

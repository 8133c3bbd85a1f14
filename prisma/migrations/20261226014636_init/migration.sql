-- CreateTable
CREATE TABLE "Session" (
    "key" TEXT NOT NULL PRIMARY KEY,
    "sessionId" TEXT NOT NULL,
    "generation" INTEGER NOT NULL DEFAULT 0,
    "agentId" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "incognito" BOOLEAN NOT NULL,
    "ownerId" TEXT,
    "visibility" TEXT NOT NULL DEFAULT 'private',
    "channel" TEXT,
    "route" JSONB,
    "label" TEXT,
    "model" TEXT,
    "queueMode" TEXT,
    "pinned" BOOLEAN NOT NULL DEFAULT false,
    "archived" BOOLEAN NOT NULL DEFAULT false,
    "verbose" BOOLEAN NOT NULL DEFAULT false,
    "pins" JSONB NOT NULL,
    "readBy" JSONB,
    "boundaryId" TEXT,
    "contextFrom" INTEGER NOT NULL DEFAULT 0,
    "totalTokens" INTEGER NOT NULL DEFAULT 0,
    "compactionCount" INTEGER NOT NULL DEFAULT 0,
    "activeBytes" REAL NOT NULL DEFAULT 0,
    "bytes" REAL NOT NULL DEFAULT 0,
    "sessionStartedAt" BIGINT NOT NULL,
    "lastInteractionAt" BIGINT NOT NULL,
    "updatedAt" BIGINT NOT NULL
);

-- CreateTable
CREATE TABLE "Transcript" (
    "number" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "sessionId" TEXT NOT NULL,
    "key" TEXT,
    "predecessorId" TEXT,
    "startedAt" BIGINT NOT NULL,
    "endedAt" BIGINT,
    "endReason" TEXT,
    CONSTRAINT "Transcript_key_fkey" FOREIGN KEY ("key") REFERENCES "Session" ("key") ON DELETE SET NULL ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Entry" (
    "seq" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "sessionId" TEXT NOT NULL,
    "id" TEXT NOT NULL,
    "type" TEXT NOT NULL,
    "json" TEXT NOT NULL,
    CONSTRAINT "Entry_sessionId_fkey" FOREIGN KEY ("sessionId") REFERENCES "Transcript" ("sessionId") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Run" (
    "seq" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "id" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "idempotencyKey" TEXT,
    "status" TEXT NOT NULL DEFAULT 'queued',
    "message" JSONB,
    "bytes" INTEGER NOT NULL,
    "route" JSONB,
    "result" JSONB,
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "receivedAt" BIGINT NOT NULL,
    CONSTRAINT "Run_key_fkey" FOREIGN KEY ("key") REFERENCES "Session" ("key") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "SystemEvent" (
    "seq" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "key" TEXT NOT NULL,
    "topic" TEXT,
    "text" TEXT NOT NULL,
    "at" BIGINT NOT NULL,
    CONSTRAINT "SystemEvent_key_fkey" FOREIGN KEY ("key") REFERENCES "Session" ("key") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Task" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "kind" TEXT NOT NULL,
    "requesterKey" TEXT NOT NULL,
    "childKey" TEXT NOT NULL,
    "runId" TEXT,
    "status" TEXT NOT NULL,
    "createdAt" BIGINT NOT NULL,
    "endedAt" BIGINT,
    CONSTRAINT "Task_childKey_fkey" FOREIGN KEY ("childKey") REFERENCES "Session" ("key") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Errand" (
    "taskId" TEXT NOT NULL PRIMARY KEY,
    "jobId" TEXT,
    "name" TEXT NOT NULL,
    "idempotencyKey" TEXT,
    "delivery" JSONB NOT NULL,
    "timeoutSeconds" REAL NOT NULL,
    CONSTRAINT "Errand_taskId_fkey" FOREIGN KEY ("taskId") REFERENCES "Task" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "CronJob" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "name" TEXT NOT NULL,
    "agentId" TEXT NOT NULL,
    "enabled" BOOLEAN NOT NULL,
    "schedule" JSONB NOT NULL,
    "target" TEXT NOT NULL,
    "message" TEXT NOT NULL,
    "model" TEXT,
    "timeoutSeconds" REAL NOT NULL,
    "delivery" JSONB NOT NULL,
    "nextRunAt" BIGINT,
    "lastRun" JSONB,
    "failures" INTEGER NOT NULL DEFAULT 0,
    "createdAt" BIGINT NOT NULL
);

-- CreateTable
CREATE TABLE "Person" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "username" TEXT NOT NULL,
    "role" TEXT NOT NULL,
    "passwordHash" TEXT,
    "oidcId" TEXT,
    "monthlyTokens" REAL,
    "signInVersion" INTEGER NOT NULL DEFAULT 0,
    "disabled" BOOLEAN NOT NULL DEFAULT false,
    "createdAt" BIGINT NOT NULL
);

-- CreateTable
CREATE TABLE "Token" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "personId" TEXT NOT NULL,
    "hash" TEXT NOT NULL,
    "name" TEXT,
    "scope" TEXT NOT NULL,
    "createdAt" BIGINT NOT NULL,
    CONSTRAINT "Token_personId_fkey" FOREIGN KEY ("personId") REFERENCES "Person" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Invitation" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "hash" TEXT NOT NULL,
    "role" TEXT NOT NULL,
    "note" TEXT,
    "invitedBy" TEXT NOT NULL,
    "expiresAt" BIGINT NOT NULL
);

-- CreateTable
CREATE TABLE "Usage" (
    "personId" TEXT NOT NULL,
    "day" TEXT NOT NULL,
    "model" TEXT NOT NULL,
    "input" REAL NOT NULL,
    "output" REAL NOT NULL,
    "cost" REAL NOT NULL,

    PRIMARY KEY ("personId", "day", "model")
);

-- CreateTable
CREATE TABLE "AuditEvent" (
    "seq" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "at" BIGINT NOT NULL,
    "actor" TEXT NOT NULL,
    "action" TEXT NOT NULL,
    "subject" TEXT,
    "ownerId" TEXT
);

-- CreateTable
CREATE TABLE "Sender" (
    "identity" TEXT NOT NULL PRIMARY KEY,
    "channel" TEXT NOT NULL,
    "accountId" TEXT NOT NULL,
    "peerId" TEXT NOT NULL,
    "name" TEXT,
    "personId" TEXT,
    "pairedAt" BIGINT NOT NULL,
    CONSTRAINT "Sender_personId_fkey" FOREIGN KEY ("personId") REFERENCES "Person" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "PairingRequest" (
    "code" TEXT NOT NULL PRIMARY KEY,
    "identity" TEXT NOT NULL,
    "channel" TEXT NOT NULL,
    "accountId" TEXT NOT NULL,
    "peerId" TEXT NOT NULL,
    "name" TEXT,
    "expiresAt" BIGINT NOT NULL
);

-- CreateTable
CREATE TABLE "MainSender" (
    "key" TEXT NOT NULL,
    "identity" TEXT NOT NULL,

    PRIMARY KEY ("key", "identity"),
    CONSTRAINT "MainSender_key_fkey" FOREIGN KEY ("key") REFERENCES "Session" ("key") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Dock" (
    "key" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "channel" TEXT NOT NULL,

    PRIMARY KEY ("key", "name"),
    CONSTRAINT "Dock_key_fkey" FOREIGN KEY ("key") REFERENCES "Session" ("key") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Delivery" (
    "seq" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "id" TEXT NOT NULL,
    "key" TEXT,
    "route" JSONB NOT NULL,
    "text" TEXT NOT NULL,
    "partsSent" INTEGER NOT NULL,
    "status" TEXT NOT NULL,
    "cause" TEXT,
    "createdAt" BIGINT NOT NULL,
    CONSTRAINT "Delivery_key_fkey" FOREIGN KEY ("key") REFERENCES "Session" ("key") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateIndex
CREATE INDEX "Session_archived_updatedAt_key_idx" ON "Session"("archived", "updatedAt", "key");

-- CreateIndex
CREATE INDEX "Session_ownerId_archived_updatedAt_key_idx" ON "Session"("ownerId", "archived", "updatedAt", "key");

-- CreateIndex
CREATE INDEX "Session_visibility_archived_updatedAt_key_idx" ON "Session"("visibility", "archived", "updatedAt", "key");

-- CreateIndex
CREATE INDEX "Session_kind_archived_updatedAt_key_idx" ON "Session"("kind", "archived", "updatedAt", "key");

-- CreateIndex
CREATE UNIQUE INDEX "Transcript_sessionId_key" ON "Transcript"("sessionId");

-- CreateIndex
CREATE INDEX "Transcript_key_idx" ON "Transcript"("key");

-- CreateIndex
CREATE INDEX "Entry_sessionId_seq_idx" ON "Entry"("sessionId", "seq");

-- CreateIndex
CREATE UNIQUE INDEX "Entry_sessionId_id_key" ON "Entry"("sessionId", "id");

-- CreateIndex
CREATE UNIQUE INDEX "Run_id_key" ON "Run"("id");

-- CreateIndex
CREATE INDEX "Run_status_idx" ON "Run"("status");

-- CreateIndex
CREATE UNIQUE INDEX "Run_key_idempotencyKey_key" ON "Run"("key", "idempotencyKey");

-- CreateIndex
CREATE INDEX "SystemEvent_key_idx" ON "SystemEvent"("key");

-- CreateIndex
CREATE INDEX "Task_childKey_idx" ON "Task"("childKey");

-- CreateIndex
CREATE INDEX "Task_requesterKey_createdAt_idx" ON "Task"("requesterKey", "createdAt");

-- CreateIndex
CREATE INDEX "Task_status_idx" ON "Task"("status");

-- CreateIndex
CREATE INDEX "Task_createdAt_idx" ON "Task"("createdAt");

-- CreateIndex
CREATE UNIQUE INDEX "Errand_idempotencyKey_key" ON "Errand"("idempotencyKey");

-- CreateIndex
CREATE UNIQUE INDEX "Person_username_key" ON "Person"("username");

-- CreateIndex
CREATE UNIQUE INDEX "Person_oidcId_key" ON "Person"("oidcId");

-- CreateIndex
CREATE UNIQUE INDEX "Token_hash_key" ON "Token"("hash");

-- CreateIndex
CREATE INDEX "Token_personId_idx" ON "Token"("personId");

-- CreateIndex
CREATE UNIQUE INDEX "Invitation_hash_key" ON "Invitation"("hash");

-- CreateIndex
CREATE INDEX "Usage_day_idx" ON "Usage"("day");

-- CreateIndex
CREATE INDEX "AuditEvent_subject_seq_idx" ON "AuditEvent"("subject", "seq");

-- CreateIndex
CREATE INDEX "AuditEvent_ownerId_seq_idx" ON "AuditEvent"("ownerId", "seq");

-- CreateIndex
CREATE INDEX "Sender_personId_idx" ON "Sender"("personId");

-- CreateIndex
CREATE UNIQUE INDEX "PairingRequest_identity_key" ON "PairingRequest"("identity");

-- CreateIndex
CREATE UNIQUE INDEX "Delivery_id_key" ON "Delivery"("id");

-- CreateIndex
CREATE INDEX "Delivery_key_idx" ON "Delivery"("key");

-- CreateIndex
CREATE INDEX "Delivery_status_createdAt_idx" ON "Delivery"("status", "createdAt");

-- The full-text index, which Prisma cannot describe. server/store/search-index.ts explains its rowid.
CREATE VIRTUAL TABLE "EntryIndex" USING fts5(
    speaker UNINDEXED, at UNINDEXED, speech, forms, tools, tokenize = 'ascii', columnsize = 0
);
INSERT INTO "EntryIndex" ("EntryIndex", rank) VALUES ('secure-delete', 1);
-- Merging eight segments at a time, not four, makes a large import a fifth faster.
INSERT INTO "EntryIndex" ("EntryIndex", rank) VALUES ('automerge', 8);
CREATE TRIGGER "Entry_unindex" AFTER DELETE ON "Entry" BEGIN
    DELETE FROM "EntryIndex" WHERE rowid BETWEEN old.seq << 28 AND (old.seq + 1 << 28) - 1;
END;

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
    "boundaryId" TEXT,
    "contextFrom" INTEGER NOT NULL DEFAULT 0,
    "totalTokens" INTEGER NOT NULL DEFAULT 0,
    "compactionCount" INTEGER NOT NULL DEFAULT 0,
    "activeBytes" REAL NOT NULL DEFAULT 0,
    "bytes" REAL NOT NULL DEFAULT 0,
    "sessionStartedAt" REAL NOT NULL,
    "lastInteractionAt" REAL NOT NULL,
    "updatedAt" REAL NOT NULL
);

-- CreateTable
CREATE TABLE "Transcript" (
    "number" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "sessionId" TEXT NOT NULL,
    "key" TEXT,
    "predecessorId" TEXT,
    "startedAt" REAL NOT NULL,
    "endedAt" REAL,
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
    "receivedAt" REAL NOT NULL,
    CONSTRAINT "Run_key_fkey" FOREIGN KEY ("key") REFERENCES "Session" ("key") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "SystemEvent" (
    "seq" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "key" TEXT NOT NULL,
    "topic" TEXT,
    "text" TEXT NOT NULL,
    "at" REAL NOT NULL,
    CONSTRAINT "SystemEvent_key_fkey" FOREIGN KEY ("key") REFERENCES "Session" ("key") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Person" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "username" TEXT NOT NULL,
    "role" TEXT NOT NULL,
    "passwordHash" TEXT NOT NULL,
    "signInVersion" INTEGER NOT NULL DEFAULT 0,
    "disabled" BOOLEAN NOT NULL DEFAULT false,
    "createdAt" REAL NOT NULL
);

-- CreateTable
CREATE TABLE "Token" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "personId" TEXT NOT NULL,
    "hash" TEXT NOT NULL,
    "name" TEXT,
    "scope" TEXT NOT NULL,
    "createdAt" REAL NOT NULL,
    CONSTRAINT "Token_personId_fkey" FOREIGN KEY ("personId") REFERENCES "Person" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "AuditEvent" (
    "seq" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "at" REAL NOT NULL,
    "actor" TEXT NOT NULL,
    "action" TEXT NOT NULL,
    "subject" TEXT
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
CREATE UNIQUE INDEX "Person_username_key" ON "Person"("username");

-- CreateIndex
CREATE UNIQUE INDEX "Token_hash_key" ON "Token"("hash");

-- CreateIndex
CREATE INDEX "Token_personId_idx" ON "Token"("personId");

-- CreateIndex
CREATE INDEX "AuditEvent_subject_seq_idx" ON "AuditEvent"("subject", "seq");

-- The full-text index, which Prisma cannot describe. server/store/search-index.ts explains its rowid.
CREATE VIRTUAL TABLE "EntryIndex" USING fts5(
    speaker UNINDEXED, at UNINDEXED, speech, forms, tools, tokenize = 'ascii', columnsize = 0
);
INSERT INTO "EntryIndex" ("EntryIndex", rank) VALUES ('secure-delete', 1);
CREATE TRIGGER "Entry_unindex" AFTER DELETE ON "Entry" BEGIN
    DELETE FROM "EntryIndex" WHERE rowid BETWEEN old.seq << 28 AND (old.seq + 1 << 28) - 1;
END;

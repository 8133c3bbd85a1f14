-- CreateTable
CREATE TABLE "Review" (
    "key" TEXT NOT NULL PRIMARY KEY,
    "turns" INTEGER NOT NULL DEFAULT 0,
    "tokens" REAL NOT NULL DEFAULT 0,
    "microdollars" REAL NOT NULL DEFAULT 0,
    "durationMs" REAL NOT NULL DEFAULT 0,
    "sender" TEXT,
    "reviewedAt" BIGINT,
    "reviewerId" TEXT,
    CONSTRAINT "Review_key_fkey" FOREIGN KEY ("key") REFERENCES "Session" ("key") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Flag" (
    "seq" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "key" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "cause" TEXT NOT NULL,
    "sessionId" TEXT NOT NULL,
    "entryId" TEXT,
    "at" BIGINT NOT NULL,
    "open" BOOLEAN NOT NULL DEFAULT true,
    CONSTRAINT "Flag_key_fkey" FOREIGN KEY ("key") REFERENCES "Session" ("key") ON DELETE CASCADE ON UPDATE CASCADE,
    CONSTRAINT "Flag_sessionId_fkey" FOREIGN KEY ("sessionId") REFERENCES "Transcript" ("sessionId") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Rating" (
    "key" TEXT NOT NULL,
    "entryId" TEXT NOT NULL,
    "personId" TEXT NOT NULL,
    "sessionId" TEXT NOT NULL,
    "rating" TEXT NOT NULL,
    "comment" TEXT NOT NULL,
    "at" BIGINT NOT NULL,

    PRIMARY KEY ("key", "entryId", "personId"),
    CONSTRAINT "Rating_key_fkey" FOREIGN KEY ("key") REFERENCES "Session" ("key") ON DELETE CASCADE ON UPDATE CASCADE,
    CONSTRAINT "Rating_sessionId_fkey" FOREIGN KEY ("sessionId") REFERENCES "Transcript" ("sessionId") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "ReviewNote" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "key" TEXT NOT NULL,
    "authorId" TEXT,
    "text" TEXT NOT NULL,
    "at" BIGINT NOT NULL,
    CONSTRAINT "ReviewNote_key_fkey" FOREIGN KEY ("key") REFERENCES "Session" ("key") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateIndex
CREATE INDEX "Review_tokens_key_idx" ON "Review"("tokens", "key");

-- CreateIndex
CREATE INDEX "Review_microdollars_key_idx" ON "Review"("microdollars", "key");

-- CreateIndex
CREATE INDEX "Review_durationMs_key_idx" ON "Review"("durationMs", "key");

-- CreateIndex
CREATE INDEX "Flag_open_kind_key_idx" ON "Flag"("open", "kind", "key");

-- CreateIndex
CREATE INDEX "Flag_sessionId_idx" ON "Flag"("sessionId");

-- CreateIndex
CREATE UNIQUE INDEX "Flag_key_kind_cause_key" ON "Flag"("key", "kind", "cause");

-- CreateIndex
CREATE INDEX "Rating_sessionId_idx" ON "Rating"("sessionId");

-- CreateIndex
CREATE INDEX "ReviewNote_key_idx" ON "ReviewNote"("key");

-- Every session has a row, so that a list in the order of a figure can run along its index.
INSERT INTO "Review" ("key") SELECT "key" FROM "Session";

CREATE TRIGGER "Session_review" AFTER INSERT ON "Session" BEGIN
    INSERT INTO "Review" ("key") VALUES (new."key");
END;

-- Two flags stand for the state of a row, and so follow it whatever changes or removes it.
CREATE TRIGGER "Approval_flag" AFTER INSERT ON "Approval" WHEN new.state = 'waiting' BEGIN
    INSERT OR REPLACE INTO "Flag" ("key", kind, cause, sessionId, entryId, at)
    SELECT "key", 'waiting', new.id, sessionId,
        (SELECT id FROM "Entry" WHERE sessionId = "Session".sessionId ORDER BY seq DESC LIMIT 1),
        new.createdAt
    FROM "Session" WHERE "key" = new."key";
END;

CREATE TRIGGER "Approval_unflag" AFTER DELETE ON "Approval" BEGIN
    DELETE FROM "Flag" WHERE "key" = old."key" AND kind = 'waiting' AND cause = old.id;
END;

CREATE TRIGGER "Delivery_flag" AFTER UPDATE OF status ON "Delivery"
WHEN new.status IN ('failed', 'unknown') BEGIN
    INSERT OR REPLACE INTO "Flag" ("key", kind, cause, sessionId, entryId, at)
    SELECT "key", 'undelivered', new.id, sessionId,
        (SELECT id FROM "Entry" WHERE sessionId = "Session".sessionId
            AND json ->> '$.timestamp' <= new.createdAt ORDER BY seq DESC LIMIT 1),
        new.createdAt
    FROM "Session" WHERE "key" = new."key";
END;

CREATE TRIGGER "Delivery_unflag" AFTER UPDATE OF status ON "Delivery" WHEN new.status = 'sent' BEGIN
    DELETE FROM "Flag" WHERE "key" = new."key" AND kind = 'undelivered' AND cause = new.id;
END;

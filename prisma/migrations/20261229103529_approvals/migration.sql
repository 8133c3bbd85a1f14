-- CreateTable
CREATE TABLE "Approval" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "runId" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "hostKey" TEXT NOT NULL,
    "asker" TEXT NOT NULL,
    "deciderId" TEXT,
    "callId" TEXT NOT NULL,
    "tool" TEXT NOT NULL,
    "arguments" JSONB NOT NULL,
    "reason" TEXT,
    "leavesIncognito" BOOLEAN NOT NULL,
    "scope" TEXT NOT NULL,
    "state" TEXT NOT NULL,
    "note" TEXT,
    "createdAt" BIGINT NOT NULL,
    "expiresAt" BIGINT NOT NULL,
    CONSTRAINT "Approval_runId_fkey" FOREIGN KEY ("runId") REFERENCES "Run" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Allowance" (
    "key" TEXT NOT NULL,
    "asker" TEXT NOT NULL,
    "scope" TEXT NOT NULL,

    PRIMARY KEY ("key", "asker", "scope"),
    CONSTRAINT "Allowance_key_fkey" FOREIGN KEY ("key") REFERENCES "Session" ("key") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateIndex
CREATE INDEX "Approval_runId_idx" ON "Approval"("runId");

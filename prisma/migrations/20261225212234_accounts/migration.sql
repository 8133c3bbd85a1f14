-- AlterTable
ALTER TABLE "AuditEvent" ADD COLUMN "ownerId" TEXT;

-- CreateTable
CREATE TABLE "Invitation" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "hash" TEXT NOT NULL,
    "role" TEXT NOT NULL,
    "note" TEXT,
    "invitedBy" TEXT NOT NULL,
    "expiresAt" REAL NOT NULL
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

-- RedefineTables
PRAGMA defer_foreign_keys=ON;
PRAGMA foreign_keys=OFF;
CREATE TABLE "new_Person" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "username" TEXT NOT NULL,
    "role" TEXT NOT NULL,
    "passwordHash" TEXT,
    "oidcId" TEXT,
    "monthlyTokens" REAL,
    "signInVersion" INTEGER NOT NULL DEFAULT 0,
    "disabled" BOOLEAN NOT NULL DEFAULT false,
    "createdAt" REAL NOT NULL
);
INSERT INTO "new_Person" ("createdAt", "disabled", "id", "passwordHash", "role", "signInVersion", "username") SELECT "createdAt", "disabled", "id", "passwordHash", "role", "signInVersion", "username" FROM "Person";
DROP TABLE "Person";
ALTER TABLE "new_Person" RENAME TO "Person";
CREATE UNIQUE INDEX "Person_username_key" ON "Person"("username");
CREATE UNIQUE INDEX "Person_oidcId_key" ON "Person"("oidcId");
PRAGMA foreign_keys=ON;
PRAGMA defer_foreign_keys=OFF;

-- CreateIndex
CREATE UNIQUE INDEX "Invitation_hash_key" ON "Invitation"("hash");

-- CreateIndex
CREATE INDEX "Usage_day_idx" ON "Usage"("day");

-- CreateIndex
CREATE INDEX "AuditEvent_ownerId_seq_idx" ON "AuditEvent"("ownerId", "seq");

-- CreateTable
CREATE TABLE "SignIn" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "personId" TEXT NOT NULL,
    "browser" TEXT,
    "createdAt" BIGINT NOT NULL,
    "lastUsedAt" BIGINT NOT NULL,
    "expiresAt" BIGINT NOT NULL,
    CONSTRAINT "SignIn_personId_fkey" FOREIGN KEY ("personId") REFERENCES "Person" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- Cookies issued so far hold a person's id and signInVersion. One row stands for all of that
-- person's, for the 30 days that the newest of them can last.
INSERT INTO "SignIn" ("id", "personId", "createdAt", "lastUsedAt", "expiresAt")
SELECT "id" || '.' || "signInVersion", "id",
    unixepoch() * 1000, unixepoch() * 1000, unixepoch('now', '+30 days') * 1000
FROM "Person" WHERE NOT "disabled";

-- AlterTable
ALTER TABLE "Person" DROP COLUMN "signInVersion";

-- CreateIndex
CREATE INDEX "SignIn_personId_idx" ON "SignIn"("personId");

-- AlterTable
ALTER TABLE "Run" ADD COLUMN "client" JSONB;

-- RedefineTables
PRAGMA defer_foreign_keys=ON;
PRAGMA foreign_keys=OFF;
CREATE TABLE "new_Token" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "personId" TEXT NOT NULL,
    "hash" TEXT NOT NULL,
    "name" TEXT,
    "scope" TEXT NOT NULL,
    "stateless" BOOLEAN NOT NULL DEFAULT false,
    "createdAt" BIGINT NOT NULL,
    CONSTRAINT "Token_personId_fkey" FOREIGN KEY ("personId") REFERENCES "Person" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);
INSERT INTO "new_Token" ("createdAt", "hash", "id", "name", "personId", "scope") SELECT "createdAt", "hash", "id", "name", "personId", "scope" FROM "Token";
DROP TABLE "Token";
ALTER TABLE "new_Token" RENAME TO "Token";
CREATE UNIQUE INDEX "Token_hash_key" ON "Token"("hash");
CREATE INDEX "Token_personId_idx" ON "Token"("personId");
PRAGMA foreign_keys=ON;
PRAGMA defer_foreign_keys=OFF;

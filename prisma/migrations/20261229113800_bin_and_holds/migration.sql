-- AlterTable
ALTER TABLE "Session" ADD COLUMN "binnedFrom" TEXT;
ALTER TABLE "Session" ADD COLUMN "binnedAt" BIGINT;
ALTER TABLE "Session" ADD COLUMN "binnedBy" TEXT;

-- CreateTable
CREATE TABLE "Hold" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "personId" TEXT,
    "key" TEXT,
    "reason" TEXT NOT NULL,
    "placedBy" TEXT NOT NULL,
    "placedAt" BIGINT NOT NULL,
    CONSTRAINT "Hold_personId_fkey" FOREIGN KEY ("personId") REFERENCES "Person" ("id") ON DELETE RESTRICT ON UPDATE CASCADE,
    CONSTRAINT "Hold_key_fkey" FOREIGN KEY ("key") REFERENCES "Session" ("key") ON DELETE RESTRICT ON UPDATE CASCADE
);

-- CreateIndex
CREATE UNIQUE INDEX "Hold_personId_key" ON "Hold"("personId");

-- CreateIndex
CREATE UNIQUE INDEX "Hold_key_key" ON "Hold"("key");

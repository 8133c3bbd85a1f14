-- AlterTable
ALTER TABLE "Run" ADD COLUMN "model" TEXT;

-- CreateTable
CREATE TABLE "Parent" (
    "seq" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "parentSeq" INTEGER NOT NULL,
    CONSTRAINT "Parent_seq_fkey" FOREIGN KEY ("seq") REFERENCES "Entry" ("seq") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "OffPath" (
    "seq" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "sessionId" TEXT NOT NULL,
    CONSTRAINT "OffPath_seq_fkey" FOREIGN KEY ("seq") REFERENCES "Entry" ("seq") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateIndex
CREATE INDEX "OffPath_sessionId_idx" ON "OffPath"("sessionId");

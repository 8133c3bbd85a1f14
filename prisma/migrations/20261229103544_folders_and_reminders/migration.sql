-- AlterTable
ALTER TABLE "Person" ADD COLUMN "timeZone" TEXT;

-- CreateTable
CREATE TABLE "Reminder" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "personId" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "text" TEXT NOT NULL,
    "cron" TEXT,
    "channel" TEXT,
    "nextRunAt" BIGINT,
    "problem" TEXT,
    CONSTRAINT "Reminder_personId_fkey" FOREIGN KEY ("personId") REFERENCES "Person" ("id") ON DELETE CASCADE ON UPDATE CASCADE,
    CONSTRAINT "Reminder_key_fkey" FOREIGN KEY ("key") REFERENCES "Session" ("key") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Folder" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "personId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    CONSTRAINT "Folder_personId_fkey" FOREIGN KEY ("personId") REFERENCES "Person" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Filing" (
    "key" TEXT NOT NULL,
    "personId" TEXT NOT NULL,
    "folderId" TEXT NOT NULL,

    PRIMARY KEY ("key", "personId"),
    CONSTRAINT "Filing_key_fkey" FOREIGN KEY ("key") REFERENCES "Session" ("key") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateIndex
CREATE INDEX "Reminder_personId_idx" ON "Reminder"("personId");

-- CreateIndex
CREATE INDEX "Reminder_key_idx" ON "Reminder"("key");

-- CreateIndex
CREATE INDEX "Reminder_nextRunAt_idx" ON "Reminder"("nextRunAt");

-- CreateIndex
CREATE INDEX "Folder_personId_idx" ON "Folder"("personId");

-- CreateIndex
CREATE INDEX "Filing_personId_folderId_idx" ON "Filing"("personId", "folderId");

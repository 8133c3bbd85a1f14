-- CreateTable
CREATE TABLE "Task" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "kind" TEXT NOT NULL,
    "requesterKey" TEXT NOT NULL,
    "childKey" TEXT NOT NULL,
    "runId" TEXT,
    "status" TEXT NOT NULL,
    "createdAt" REAL NOT NULL,
    "endedAt" REAL,
    CONSTRAINT "Task_childKey_fkey" FOREIGN KEY ("childKey") REFERENCES "Session" ("key") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateIndex
CREATE INDEX "Task_childKey_idx" ON "Task"("childKey");

-- CreateIndex
CREATE INDEX "Task_requesterKey_createdAt_idx" ON "Task"("requesterKey", "createdAt");

-- CreateIndex
CREATE INDEX "Task_status_idx" ON "Task"("status");

-- CreateIndex
CREATE INDEX "Task_createdAt_idx" ON "Task"("createdAt");

-- CreateTable
CREATE TABLE "Errand" (
    "taskId" TEXT NOT NULL PRIMARY KEY,
    "jobId" TEXT,
    "name" TEXT NOT NULL,
    "idempotencyKey" TEXT,
    "delivery" JSONB NOT NULL,
    "timeoutSeconds" REAL NOT NULL,
    CONSTRAINT "Errand_taskId_fkey" FOREIGN KEY ("taskId") REFERENCES "Task" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "CronJob" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "name" TEXT NOT NULL,
    "agentId" TEXT NOT NULL,
    "enabled" BOOLEAN NOT NULL,
    "schedule" JSONB NOT NULL,
    "target" TEXT NOT NULL,
    "message" TEXT NOT NULL,
    "model" TEXT,
    "timeoutSeconds" REAL NOT NULL,
    "delivery" JSONB NOT NULL,
    "nextRunAt" REAL,
    "lastRun" JSONB,
    "failures" INTEGER NOT NULL DEFAULT 0,
    "createdAt" REAL NOT NULL
);

-- CreateIndex
CREATE UNIQUE INDEX "Errand_idempotencyKey_key" ON "Errand"("idempotencyKey");

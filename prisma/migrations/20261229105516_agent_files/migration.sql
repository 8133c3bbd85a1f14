-- AlterTable
ALTER TABLE "File" ADD COLUMN "agentId" TEXT;

-- CreateIndex
CREATE INDEX "File_agentId_idx" ON "File"("agentId");

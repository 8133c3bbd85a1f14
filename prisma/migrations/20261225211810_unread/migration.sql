-- AlterTable
ALTER TABLE "Session" ADD COLUMN "readBy" JSONB;

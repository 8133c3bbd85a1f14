-- AlterTable
ALTER TABLE "Person" ADD COLUMN "lastModel" TEXT;

-- AlterTable
ALTER TABLE "Session" ADD COLUMN "effort" TEXT;

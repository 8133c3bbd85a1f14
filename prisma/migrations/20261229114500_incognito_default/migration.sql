-- AlterTable
ALTER TABLE "Person" ADD COLUMN "startsIncognito" BOOLEAN;

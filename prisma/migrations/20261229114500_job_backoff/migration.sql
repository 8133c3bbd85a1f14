ALTER TABLE "CronJob" ADD COLUMN "backoff" JSONB;

UPDATE "CronJob" SET "backoff" = json_object('from', "lastRun" ->> 'at', 'failures', "failures")
  WHERE "lastRun" ->> 'at' IS NOT NULL;

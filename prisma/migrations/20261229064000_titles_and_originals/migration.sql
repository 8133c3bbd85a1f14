ALTER TABLE "Session" ADD COLUMN "labelSource" TEXT NOT NULL DEFAULT 'chosen';
ALTER TABLE "Session" ADD COLUMN "originals" JSONB;

-- The gateway settles the unknown ones when it starts, by comparing them with their transcripts.
UPDATE "Session" SET "labelSource" = iif("kind" = 'subagent', 'derived', 'unknown')
WHERE "label" IS NOT NULL AND "kind" IN ('dashboard', 'openai', 'subagent');

-- CreateTable
CREATE TABLE "Turn" (
    "seq" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "record" JSONB NOT NULL,
    CONSTRAINT "Turn_seq_fkey" FOREIGN KEY ("seq") REFERENCES "Entry" ("seq") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Prompt" (
    "digest" TEXT NOT NULL PRIMARY KEY,
    "personId" TEXT,
    "isNote" BOOLEAN NOT NULL,
    "text" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "PromptUse" (
    "sessionId" TEXT NOT NULL,
    "digest" TEXT NOT NULL,

    PRIMARY KEY ("sessionId", "digest"),
    CONSTRAINT "PromptUse_sessionId_fkey" FOREIGN KEY ("sessionId") REFERENCES "Transcript" ("sessionId") ON DELETE CASCADE ON UPDATE CASCADE,
    CONSTRAINT "PromptUse_digest_fkey" FOREIGN KEY ("digest") REFERENCES "Prompt" ("digest") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateIndex
CREATE INDEX "Prompt_personId_idx" ON "Prompt"("personId");

-- CreateIndex
CREATE INDEX "PromptUse_digest_idx" ON "PromptUse"("digest");

CREATE TRIGGER "PromptUse_last" AFTER DELETE ON "PromptUse" BEGIN
    DELETE FROM "Prompt"
    WHERE digest = old.digest AND NOT EXISTS (SELECT 1 FROM "PromptUse" WHERE digest = old.digest);
END;

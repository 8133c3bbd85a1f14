-- CreateTable
CREATE TABLE "File" (
    "number" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "id" TEXT NOT NULL,
    "state" TEXT NOT NULL,
    "key" TEXT,
    "ownerId" TEXT,
    "info" JSONB NOT NULL,
    "storedBytes" REAL NOT NULL,
    "createdAt" BIGINT NOT NULL
);

-- CreateTable
CREATE TABLE "FileUse" (
    "seq" INTEGER NOT NULL,
    "fileId" TEXT NOT NULL,
    "sessionId" TEXT NOT NULL,

    PRIMARY KEY ("seq", "fileId"),
    CONSTRAINT "FileUse_fileId_fkey" FOREIGN KEY ("fileId") REFERENCES "File" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "FileChunk" (
    "fileId" TEXT NOT NULL,
    "page" INTEGER NOT NULL,
    "at" INTEGER NOT NULL,
    "data" BLOB NOT NULL,

    PRIMARY KEY ("fileId", "page", "at"),
    CONSTRAINT "FileChunk_fileId_fkey" FOREIGN KEY ("fileId") REFERENCES "File" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "FilePassage" (
    "fileId" TEXT NOT NULL,
    "part" INTEGER NOT NULL,
    "page" INTEGER NOT NULL,
    "text" TEXT NOT NULL,
    "stems" TEXT NOT NULL,

    PRIMARY KEY ("fileId", "part"),
    CONSTRAINT "FilePassage_fileId_fkey" FOREIGN KEY ("fileId") REFERENCES "File" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateIndex
CREATE UNIQUE INDEX "File_id_key" ON "File"("id");

-- CreateIndex
CREATE INDEX "File_state_idx" ON "File"("state");

-- CreateIndex
CREATE INDEX "FileUse_fileId_idx" ON "FileUse"("fileId");

-- CreateIndex
CREATE INDEX "FileUse_sessionId_idx" ON "FileUse"("sessionId");

-- Whatever stores or copies an entry, the files that it refers to are kept for it.
CREATE TRIGGER "Entry_use_files" AFTER INSERT ON "Entry" WHEN instr(new.json, '"file":{') > 0 BEGIN
    INSERT OR IGNORE INTO "FileUse" (seq, fileId, sessionId)
    SELECT new.seq, "File".id, new.sessionId
    FROM json_each(new.json, '$.message.content') AS block
    JOIN "File" ON "File".id = block.value ->> '$.file.id' AND "File".state != 'removed';
    UPDATE "File" SET state = 'used', key = NULL
    WHERE id IN (SELECT fileId FROM "FileUse" WHERE seq = new.seq);
END;

CREATE TRIGGER "Entry_release_files" AFTER DELETE ON "Entry" BEGIN
    DELETE FROM "FileUse" WHERE seq = old.seq;
END;

-- The file's chunks and passages are then deleted in batches.
CREATE TRIGGER "FileUse_last" AFTER DELETE ON "FileUse" BEGIN
    UPDATE "File" SET state = 'removed'
    WHERE id = old.fileId AND NOT EXISTS (SELECT 1 FROM "FileUse" WHERE fileId = old.fileId);
END;

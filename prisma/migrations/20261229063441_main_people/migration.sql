-- CreateTable
CREATE TABLE "MainPerson" (
    "key" TEXT NOT NULL,
    "personId" TEXT NOT NULL,

    PRIMARY KEY ("key", "personId"),
    CONSTRAINT "MainPerson_key_fkey" FOREIGN KEY ("key") REFERENCES "Session" ("key") ON DELETE CASCADE ON UPDATE CASCADE,
    CONSTRAINT "MainPerson_personId_fkey" FOREIGN KEY ("personId") REFERENCES "Person" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- Those who wrote there before this table existed. A sender's id matches no person's.
INSERT INTO "MainPerson" ("key", "personId")
SELECT DISTINCT s."key", p."id"
FROM "Session" s
JOIN "Transcript" t ON t."key" = s."key"
JOIN "Entry" e ON e."sessionId" = t."sessionId"
JOIN "Person" p ON p."id" = e."json" ->> '$.message.author.id'
WHERE s."kind" = 'main';

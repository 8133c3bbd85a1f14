-- AlterTable
ALTER TABLE "Session" ADD COLUMN "serversOff" JSONB;

-- CreateTable
CREATE TABLE "McpServer" (
    "personId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "sealed" TEXT NOT NULL,

    PRIMARY KEY ("personId", "name"),
    CONSTRAINT "McpServer_personId_fkey" FOREIGN KEY ("personId") REFERENCES "Person" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "McpSignIn" (
    "personId" TEXT NOT NULL,
    "serverId" TEXT NOT NULL,
    "sealed" TEXT NOT NULL,

    PRIMARY KEY ("personId", "serverId"),
    CONSTRAINT "McpSignIn_personId_fkey" FOREIGN KEY ("personId") REFERENCES "Person" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

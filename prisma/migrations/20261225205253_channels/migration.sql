-- CreateTable
CREATE TABLE "Sender" (
    "identity" TEXT NOT NULL PRIMARY KEY,
    "channel" TEXT NOT NULL,
    "accountId" TEXT NOT NULL,
    "peerId" TEXT NOT NULL,
    "name" TEXT,
    "personId" TEXT,
    "pairedAt" REAL NOT NULL,
    CONSTRAINT "Sender_personId_fkey" FOREIGN KEY ("personId") REFERENCES "Person" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "PairingRequest" (
    "code" TEXT NOT NULL PRIMARY KEY,
    "identity" TEXT NOT NULL,
    "channel" TEXT NOT NULL,
    "accountId" TEXT NOT NULL,
    "peerId" TEXT NOT NULL,
    "name" TEXT,
    "expiresAt" REAL NOT NULL
);

-- CreateTable
CREATE TABLE "MainSender" (
    "key" TEXT NOT NULL,
    "identity" TEXT NOT NULL,

    PRIMARY KEY ("key", "identity"),
    CONSTRAINT "MainSender_key_fkey" FOREIGN KEY ("key") REFERENCES "Session" ("key") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Dock" (
    "key" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "channel" TEXT NOT NULL,

    PRIMARY KEY ("key", "name"),
    CONSTRAINT "Dock_key_fkey" FOREIGN KEY ("key") REFERENCES "Session" ("key") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Delivery" (
    "seq" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "id" TEXT NOT NULL,
    "key" TEXT,
    "route" JSONB NOT NULL,
    "text" TEXT NOT NULL,
    "partsSent" INTEGER NOT NULL,
    "status" TEXT NOT NULL,
    "cause" TEXT,
    "createdAt" REAL NOT NULL,
    CONSTRAINT "Delivery_key_fkey" FOREIGN KEY ("key") REFERENCES "Session" ("key") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateIndex
CREATE INDEX "Sender_personId_idx" ON "Sender"("personId");

-- CreateIndex
CREATE UNIQUE INDEX "PairingRequest_identity_key" ON "PairingRequest"("identity");

-- CreateIndex
CREATE UNIQUE INDEX "Delivery_id_key" ON "Delivery"("id");

-- CreateIndex
CREATE INDEX "Delivery_key_idx" ON "Delivery"("key");

-- CreateIndex
CREATE INDEX "Delivery_status_createdAt_idx" ON "Delivery"("status", "createdAt");

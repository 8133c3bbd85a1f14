-- CreateTable
CREATE TABLE "ModelForms" (
    "ref" TEXT NOT NULL,
    "endpoint" TEXT NOT NULL,
    "forms" JSONB NOT NULL,

    PRIMARY KEY ("ref", "endpoint")
);

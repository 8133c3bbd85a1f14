-- To delete a message from the index, SQLite reads through several pages for each of its words.
-- With pages of a quarter of the usual size, that takes less than half as long.
INSERT INTO "EntryIndex" ("EntryIndex", rank) VALUES ('pgsz', 1000);

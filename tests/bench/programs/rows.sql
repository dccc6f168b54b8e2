-- Fills and indexes a table in memory, then runs string functions over it.
CREATE TABLE item(id INTEGER PRIMARY KEY, name TEXT, score INTEGER);
CREATE INDEX item_name ON item(name);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 200000)
INSERT INTO item SELECT i, printf('item-%d-%s', i * 7919 % 100003, hex(i)), i % 997 FROM n;
SELECT count(*), sum(length(upper(name) || lower(name))) FROM item;
SELECT score % 5, max(replace(name, '-', '_')) FROM item GROUP BY 1;

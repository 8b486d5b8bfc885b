-- What `wellworn status` needs, as in SQLite.
ALTER TABLE runs ADD COLUMN account text NOT NULL DEFAULT '', ADD COLUMN invocation text, ADD COLUMN dismissed text;
CREATE INDEX ON runs (status);
CREATE INDEX ON runs (request);
CREATE INDEX ON runs (started);
CREATE INDEX ON runs (workflow, site, account, rowid);

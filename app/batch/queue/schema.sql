CREATE TABLE format (version integer NOT NULL);
INSERT INTO format VALUES (1);

-- The ledger, as in SQLite. `rowid` gives the order of entry, as it does there.
CREATE TABLE workflows (digest text PRIMARY KEY, text text NOT NULL);

CREATE TABLE runs (
    id text PRIMARY KEY,
    key text,
    request text NOT NULL,
    workflow text NOT NULL,
    path text NOT NULL,
    digest text NOT NULL,
    site text NOT NULL,
    params text NOT NULL,
    started text NOT NULL,
    status text,
    result text,
    rowid bigint GENERATED ALWAYS AS IDENTITY UNIQUE
);
CREATE INDEX ON runs USING hash (key);  -- a B-tree cannot hold the longest keys

CREATE TABLE writes (
    run text,
    number integer,
    claim text NOT NULL,
    state text NOT NULL,
    entry text NOT NULL,
    rowid bigint GENERATED ALWAYS AS IDENTITY,
    PRIMARY KEY (run, number)
);
CREATE INDEX ON writes (claim);

-- Procrastinate keeps no results.
CREATE TABLE answers (ticket text PRIMARY KEY, answer text NOT NULL, given timestamptz NOT NULL DEFAULT now());

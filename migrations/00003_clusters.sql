-- +goose Up

-- A cluster's lease and health, written by its owning worker.
CREATE TABLE clusters (
    name              text PRIMARY KEY,
    holder            text NOT NULL DEFAULT '',
    -- Grows with each change of holder. Status writes carry it.
    lease_number      bigint NOT NULL DEFAULT 0,
    renewed_at        timestamptz NOT NULL DEFAULT now(),
    unreachable_since timestamptz,
    problem           text NOT NULL DEFAULT '',
    -- Objects with this installation's marks that the database does not know, as after a restore.
    strays            jsonb NOT NULL DEFAULT '[]',
    -- This makes the number a key, so that a status write's FOR KEY SHARE holds back a takeover but not a renewal.
    UNIQUE (name, lease_number)
);

-- The revision at which the cluster was reported to be ahead of the database, or 0. A later one may overwrite it.
ALTER TABLE endpoints ADD held_revision integer NOT NULL DEFAULT 0;

-- The last discovery, so that a cluster's classes are known while it is down.
CREATE TABLE cluster_facts (
    name  text PRIMARY KEY,
    facts jsonb NOT NULL
);

-- The timeline. Clusters forget their Events within the hour.
CREATE TABLE events (
    endpoint_id uuid NOT NULL REFERENCES endpoints,
    key         text NOT NULL,
    object      jsonb NOT NULL,
    source      text NOT NULL,
    warning     boolean NOT NULL,
    reason      text NOT NULL,
    message     text NOT NULL,
    count       integer NOT NULL,
    first_at    timestamptz NOT NULL,
    last_at     timestamptz NOT NULL,
    PRIMARY KEY (endpoint_id, key)
);
CREATE INDEX events_timeline ON events (endpoint_id, last_at);

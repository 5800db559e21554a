-- +goose Up

-- One row. Its id is on every object, so that two installations never take each other's.
CREATE TABLE installation (
    id        uuid NOT NULL DEFAULT gen_random_uuid(),
    singleton boolean PRIMARY KEY DEFAULT true CHECK (singleton)
);
INSERT INTO installation DEFAULT VALUES;

-- Ids are UUIDv7, so ordering by id is ordering by age. A deleted endpoint stays as a tombstone.
CREATE TABLE endpoints (
    id               uuid PRIMARY KEY,
    team             text NOT NULL,
    cluster          text NOT NULL,
    namespace        text NOT NULL,
    name             text NOT NULL,
    exposure         text NOT NULL,
    spec             jsonb NOT NULL,
    -- The request that spec comes from: the current revision's or, before revision 1, the newest.
    request_id       uuid NOT NULL,
    last_request_id  uuid NOT NULL,
    revision         integer NOT NULL DEFAULT 0,
    -- The ETag. Status writes leave it alone.
    version          bigint NOT NULL DEFAULT 1,
    -- The worker has work to do while this is behind revision. It catches up once the revision's objects are
    -- written and the others are gone.
    applied_revision integer NOT NULL DEFAULT 0,
    -- The objects that the worker owns, with their UIDs.
    inventory        jsonb NOT NULL DEFAULT '[]',
    status           jsonb NOT NULL,
    phase            text NOT NULL GENERATED ALWAYS AS (status ->> 'phase') STORED,
    created_at       timestamptz NOT NULL DEFAULT now(),
    updated_at       timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX endpoints_name ON endpoints (name, cluster, namespace) WHERE phase NOT IN ('rejected', 'deleted');
CREATE INDEX endpoints_team ON endpoints (team, id);
CREATE INDEX endpoints_phase ON endpoints (phase, id);
CREATE INDEX endpoints_cluster ON endpoints (cluster, id);
CREATE INDEX endpoints_behind ON endpoints (cluster) WHERE applied_revision < revision;

CREATE TABLE requests (
    id            uuid PRIMARY KEY,
    endpoint_id   uuid NOT NULL REFERENCES endpoints,
    team          text NOT NULL,
    kind          text NOT NULL,
    origin        text NOT NULL DEFAULT '',
    base_revision integer NOT NULL,
    requester_id  text NOT NULL,
    requester     text NOT NULL,
    spec          jsonb NOT NULL,
    plan          jsonb NOT NULL,
    -- Findings, impact, cost and diff, as the requester saw them.
    review        jsonb NOT NULL,
    decision      jsonb NOT NULL,
    state         text NOT NULL,
    revision      integer,
    decided_by_id text NOT NULL DEFAULT '',
    decided_by    text NOT NULL DEFAULT '',
    comment       text NOT NULL DEFAULT '',
    created_at    timestamptz NOT NULL DEFAULT now(),
    decided_at    timestamptz,
    UNIQUE (endpoint_id, revision),
    CHECK ((state = 'approved') = (revision IS NOT NULL))
);
CREATE UNIQUE INDEX requests_one_open ON requests (endpoint_id) WHERE state IN ('pending', 'changes_requested');
CREATE INDEX requests_state ON requests (state, id);
CREATE INDEX requests_team ON requests (team, id);

ALTER TABLE endpoints
    ADD FOREIGN KEY (request_id) REFERENCES requests DEFERRABLE INITIALLY DEFERRED,
    ADD FOREIGN KEY (last_request_id) REFERENCES requests DEFERRABLE INITIALLY DEFERRED;

-- +goose StatementBegin
CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION '%', TG_ARGV[0] USING ERRCODE = 'integrity_constraint_violation';
END $$;
-- +goose StatementEnd

CREATE TRIGGER requests_immutable
    BEFORE UPDATE OF endpoint_id, team, kind, origin, base_revision, requester_id, spec, plan, review ON requests
    FOR EACH ROW EXECUTE FUNCTION refuse('a request is immutable');
CREATE TRIGGER requests_close_once BEFORE UPDATE ON requests
    FOR EACH ROW WHEN (OLD.state NOT IN ('pending', 'changes_requested')) EXECUTE FUNCTION refuse('the request is closed');

CREATE TABLE audit (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at          timestamptz NOT NULL DEFAULT now(),
    actor_id    text NOT NULL,
    actor       text NOT NULL,
    token_id    text NOT NULL,
    token       text NOT NULL,
    action      text NOT NULL,
    team        text NOT NULL,
    subject     text NOT NULL,
    endpoint_id text NOT NULL,
    request_id  text NOT NULL,
    detail      text NOT NULL,
    emergency   boolean NOT NULL,
    before      jsonb,
    after       jsonb
);
CREATE INDEX audit_team ON audit (team, id);
CREATE INDEX audit_endpoint ON audit (endpoint_id, id);
CREATE TRIGGER audit_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON audit
    FOR EACH STATEMENT EXECUTE FUNCTION refuse('the audit log is append-only');

CREATE TABLE idempotency_keys (
    caller      text NOT NULL,
    key         text NOT NULL,
    fingerprint text NOT NULL,
    request_id  uuid NOT NULL REFERENCES requests,
    created_at  timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (caller, key)
);

-- What search reads, kept narrow so that a substring scan of every endpoint stays quick.
CREATE TABLE endpoint_terms (
    endpoint_id uuid PRIMARY KEY REFERENCES endpoints,
    terms       text NOT NULL
);

-- +goose StatementBegin
CREATE FUNCTION endpoint_changed() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'INSERT' OR (OLD.spec -> 'hosts', OLD.status -> 'addresses') IS DISTINCT FROM (NEW.spec -> 'hosts', NEW.status -> 'addresses') THEN
        INSERT INTO endpoint_terms
        SELECT NEW.id, lower(concat_ws(' ', NEW.name, string_agg(term #>> '{}', ' ')))
        FROM (SELECT jsonb_path_query(NEW.spec, '$.hosts[*]') UNION ALL SELECT jsonb_path_query(NEW.status, '$.addresses[*]')) AS t (term)
        ON CONFLICT (endpoint_id) DO UPDATE SET terms = excluded.terms;
    END IF;
    PERFORM pg_notify('portico', concat_ws(' ',
        CASE WHEN TG_OP = 'INSERT' OR OLD.version <> NEW.version THEN 'intent' ELSE 'status' END, NEW.cluster, NEW.team, NEW.id));
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER endpoint_changed AFTER INSERT OR UPDATE ON endpoints FOR EACH ROW EXECUTE FUNCTION endpoint_changed();

-- +goose Up

ALTER TABLE endpoints
    ADD expires_at  timestamptz,
    -- The expiry that the team was last reminded of.
    ADD reminded_of timestamptz,
    ADD drift_pause jsonb,
    -- What the endpoint counts for in quotas, taking its live revision and its open request together.
    ADD counts_public    boolean NOT NULL DEFAULT false,
    ADD counts_dedicated boolean NOT NULL DEFAULT false;
CREATE INDEX endpoints_expiry ON endpoints (expires_at) WHERE expires_at IS NOT NULL AND phase NOT IN ('deleting', 'deleted');

UPDATE endpoints e SET
    expires_at = CASE WHEN e.revision > 0 THEN (e.spec ->> 'expiresAt')::timestamptz END,
    (counts_public, counts_dedicated) = (
        SELECT bool_or(r.spec ->> 'exposure' = 'public'), bool_or(r.plan @> '{"dedicated": true}')
        FROM requests r WHERE r.id = e.request_id OR r.id = e.last_request_id AND r.state = 'pending');

CREATE TABLE approvals (
    request_id uuid NOT NULL REFERENCES requests,
    user_id    text NOT NULL,
    name       text NOT NULL,
    groups     text[] NOT NULL,
    platform   boolean NOT NULL,
    comment    text NOT NULL,
    emergency  boolean NOT NULL,
    at         timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (request_id, user_id)
);
INSERT INTO approvals
SELECT id, decided_by_id, decided_by, '{}', true, comment, false, decided_at FROM requests WHERE state = 'approved' AND decided_by_id <> '';

CREATE TABLE comments (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    request_id uuid NOT NULL REFERENCES requests,
    author     text NOT NULL,
    body       text NOT NULL,
    at         timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX comments_request ON comments (request_id, id);

-- A claim lasts while the open request needs it (pending), or a revision whose objects may still exist does.
CREATE TABLE claims (
    endpoint_id   uuid NOT NULL REFERENCES endpoints,
    kind          text NOT NULL,
    key           text COLLATE "C" NOT NULL,
    team          text NOT NULL,
    shared        boolean NOT NULL,
    pending       boolean NOT NULL,
    last_revision integer NOT NULL DEFAULT 0,
    PRIMARY KEY (endpoint_id, kind, key, shared)
);
CREATE UNIQUE INDEX claims_exclusive ON claims (kind, key) WHERE NOT shared;
-- Reversed, so that the hosts under a wildcard are one range.
CREATE INDEX claims_rivals ON claims (kind, reverse(key), team);

INSERT INTO claims
SELECT e.id, c ->> 'kind', c ->> 'key', e.team, c @> '{"shared": true}', bool_or(r.state = 'pending'), coalesce(max(r.revision), 0)
FROM endpoints e
JOIN requests r ON r.endpoint_id = e.id AND (r.state = 'pending' OR r.revision >= e.applied_revision)
CROSS JOIN jsonb_array_elements(coalesce(r.plan -> 'claims', '[]')) AS c
WHERE e.phase <> 'deleted'
GROUP BY 1, 2, 3, 4, 5;

-- A shared claim excludes other teams, and a wildcard host excludes them from all that it covers.
-- +goose StatementBegin
CREATE FUNCTION claim_taken(claimant uuid, claim_team text, claim_kind text, claim_key text, claim_shared boolean)
RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    rivals text[] := ARRAY[reverse(claim_key)];
    parent text := claim_key;
    under  text := reverse(substr(claim_key, 2));
BEGIN
    WHILE claim_kind = 'host' AND strpos(parent, '.') > 0 LOOP
        parent := substr(parent, strpos(parent, '.') + 1);
        rivals := rivals || reverse('*.' || parent);
    END LOOP;
    RETURN EXISTS (
        SELECT FROM claims c WHERE c.kind = claim_kind AND reverse(c.key) = ANY (rivals) AND c.endpoint_id <> claimant
                               AND NOT (c.team = claim_team AND c.shared AND claim_shared)
    ) OR claim_kind = 'host' AND claim_key LIKE '*.%' AND EXISTS (
        SELECT FROM claims c WHERE c.kind = 'host' AND reverse(c.key) BETWEEN under AND under || '~' AND c.team <> claim_team);
END $$;
-- +goose StatementEnd

-- An exclusion constraint would need the btree_gist extension, so this one is a trigger. The lock orders rival
-- transactions, and under READ COMMITTED the later one then sees the earlier one's rows.
-- +goose StatementBegin
CREATE FUNCTION claims_one_team() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('portico claims'));
    IF claim_taken(NEW.endpoint_id, NEW.team, NEW.kind, NEW.key, NEW.shared) THEN
        RAISE EXCEPTION '% % is taken', NEW.kind, NEW.key USING ERRCODE = 'exclusion_violation', CONSTRAINT = 'claims_one_team';
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE CONSTRAINT TRIGGER claims_one_team AFTER INSERT OR UPDATE OF kind, key, team, shared ON claims
    FOR EACH ROW EXECUTE FUNCTION claims_one_team();

-- +goose StatementBegin
CREATE FUNCTION release_claims() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM claims WHERE endpoint_id = NEW.id AND (NEW.phase = 'deleted' OR NOT pending AND last_revision < NEW.applied_revision);
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER release_claims AFTER UPDATE ON endpoints FOR EACH ROW
    WHEN (NEW.phase = 'deleted' OR NEW.applied_revision <> OLD.applied_revision AND NEW.applied_revision > 1)
    EXECUTE FUNCTION release_claims();

CREATE TABLE rollouts (
    id           uuid PRIMARY KEY,
    state        text NOT NULL,
    reason       text NOT NULL,
    replacing    boolean NOT NULL,
    parallel     integer NOT NULL,
    interval_ms  bigint NOT NULL,
    requester_id text NOT NULL,
    requester    text NOT NULL,
    approver_id  text NOT NULL DEFAULT '',
    approver     text NOT NULL DEFAULT '',
    approver_groups text[] NOT NULL DEFAULT '{}',
    note         text NOT NULL DEFAULT '',
    stepped_at   timestamptz,
    created_at   timestamptz NOT NULL DEFAULT now()
);

-- Each item holds the plan that was reviewed, so exactly that is applied when its turn comes.
CREATE TABLE rollout_items (
    rollout_id    uuid NOT NULL REFERENCES rollouts,
    endpoint_id   uuid NOT NULL REFERENCES endpoints,
    base_revision integer NOT NULL,
    plan          jsonb NOT NULL,
    review        jsonb NOT NULL,
    state         text NOT NULL,
    note          text NOT NULL DEFAULT '',
    PRIMARY KEY (rollout_id, endpoint_id)
);

-- The delivery log: one row for each notice and channel.
CREATE TABLE deliveries (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    channel     text NOT NULL,
    endpoint_id uuid NOT NULL,
    topic       text NOT NULL,
    notice      jsonb NOT NULL,
    state       text NOT NULL,
    attempts    integer NOT NULL DEFAULT 0,
    error       text NOT NULL DEFAULT '',
    created_at  timestamptz NOT NULL DEFAULT now(),
    due_at      timestamptz NOT NULL,
    sent_at     timestamptz
);
CREATE INDEX deliveries_recent ON deliveries (endpoint_id, channel, topic, due_at);

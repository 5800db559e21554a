-- name: LeaseHolder :one
SELECT coalesce((SELECT holder FROM clusters WHERE name = @name AND renewed_at > now() - make_interval(secs => @seconds::float8)), '')::text;

-- name: AcquireLease :one
WITH taken AS (
    INSERT INTO clusters AS c (name, holder, lease_number) VALUES (@name, @holder, 1)
    ON CONFLICT (name) DO UPDATE SET holder = excluded.holder, lease_number = c.lease_number + 1, renewed_at = now()
    WHERE c.holder = '' OR c.renewed_at <= now() - make_interval(secs => @seconds::float8)
    RETURNING name, lease_number
)
SELECT lease_number FROM taken, pg_notify('portico', 'cluster ' || taken.name);

-- name: RenewLease :execrows
UPDATE clusters SET renewed_at = now() WHERE name = $1 AND holder = $2 AND lease_number = $3;

-- name: ReleaseLease :exec
WITH released AS (
    UPDATE clusters SET holder = '' WHERE clusters.name = $1 AND holder = $2 AND lease_number = $3 RETURNING name
)
SELECT pg_notify('portico', 'cluster ' || name) FROM released;

-- name: RecordHealth :exec
WITH changed AS (
    UPDATE clusters SET
        unreachable_since = CASE WHEN sqlc.narg(since)::timestamptz IS NOT NULL THEN least(unreachable_since, sqlc.narg(since)) END,
        problem = @problem, strays = @strays
    WHERE clusters.name = @name AND holder = @holder AND lease_number = @lease_number
    RETURNING name
)
SELECT pg_notify('portico', 'cluster ' || name) FROM changed;

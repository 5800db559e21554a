-- name: Installation :one
SELECT id FROM installation;

-- name: LockUntilCommit :exec
SELECT pg_advisory_xact_lock(hashtext(@name::text));

-- name: Prune :exec
-- An endpoint that is not healthy keeps its events, because a failure must not clear by growing old.
WITH old_events AS (
    DELETE FROM events v USING endpoints e
    WHERE e.id = v.endpoint_id AND v.last_at < @events_before::timestamptz AND e.phase IN ('ready', 'deleted', 'rejected')
), old_deliveries AS (
    DELETE FROM deliveries d WHERE d.created_at < @deliveries_before::timestamptz
)
DELETE FROM idempotency_keys k WHERE k.created_at < now() - interval '24 hours';

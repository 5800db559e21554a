-- name: InsertRollout :exec
INSERT INTO rollouts (id, state, reason, replacing, parallel, interval_ms, requester_id, requester) VALUES ($1, $2, $3, $4, $5, $6, $7, $8);

-- name: InsertRolloutItem :exec
INSERT INTO rollout_items (rollout_id, endpoint_id, base_revision, plan, review, state) VALUES ($1, $2, $3, $4, $5, $6);

-- name: GetRollout :one
SELECT * FROM rollouts WHERE id = $1;

-- name: LockRollout :exec
SELECT FROM rollouts WHERE id = $1 FOR NO KEY UPDATE;

-- name: ListRollouts :many
SELECT * FROM rollouts WHERE id < @before::uuid ORDER BY id DESC LIMIT @most::integer;

-- name: ListRolloutItems :many
SELECT i.*, e.name, e.team, e.cluster FROM rollout_items i JOIN endpoints e ON e.id = i.endpoint_id
WHERE i.rollout_id = $1 AND (cardinality(@states::text[]) = 0 OR i.state = ANY (@states::text[]))
ORDER BY i.endpoint_id LIMIT @most::integer;

-- name: CountRolloutItems :many
SELECT rollout_id, state, count(*)::integer AS n FROM rollout_items WHERE rollout_id = ANY (@ids::uuid[]) GROUP BY 1, 2;

-- name: UpdateRollout :exec
UPDATE rollouts SET state = $2, approver_id = $3, approver = $4, approver_groups = $5, note = $6, stepped_at = $7 WHERE id = $1;

-- name: UpdateRolloutItem :exec
UPDATE rollout_items SET state = $3, note = $4 WHERE rollout_id = $1 AND endpoint_id = $2;

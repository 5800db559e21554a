-- name: InsertDelivery :one
WITH recent AS (
    SELECT count(*) >= 2 AS flapping, min(d.due_at) + make_interval(secs => @quiet_seconds::float8) AS quiet_until
    FROM deliveries d
    WHERE @topic::text <> '' AND d.channel = @channel::text AND d.endpoint_id = @endpoint_id::uuid AND d.topic = @topic
      AND d.state NOT IN ('held', 'superseded') AND d.due_at > now() - make_interval(secs => @quiet_seconds::float8)
), replaced AS (
    UPDATE deliveries d SET state = 'superseded'
    WHERE d.channel = @channel AND d.endpoint_id = @endpoint_id AND d.topic = @topic AND d.state = 'held'
)
INSERT INTO deliveries (channel, endpoint_id, topic, notice, state, due_at)
SELECT @channel, @endpoint_id, @topic, @notice, CASE WHEN flapping THEN 'held' ELSE 'queued' END, CASE WHEN flapping THEN quiet_until ELSE now() END
FROM recent
RETURNING id, state, due_at;

-- name: UnsentDelivery :one
SELECT * FROM deliveries WHERE id = $1 AND state IN ('queued', 'held', 'retrying');

-- name: RecordAttempt :exec
UPDATE deliveries SET state = @state::text, error = @error, attempts = attempts + 1, sent_at = CASE WHEN @state = 'sent' THEN now() END
WHERE id = @id;

-- name: ListDeliveries :many
SELECT * FROM deliveries WHERE id < @before::bigint ORDER BY id DESC LIMIT @most::integer;

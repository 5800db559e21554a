package store

import (
	"context"
	"time"

	"github.com/riverqueue/river"

	"github.com/portico-portal/portico/internal/config"
	"github.com/portico-portal/portico/internal/endpoint"
	"github.com/portico-portal/portico/internal/store/db"
)

// Queued jobs outlive an upgrade, so their kinds and fields are a stored format.

// DeliverJob sends one row of the delivery log.
type DeliverJob struct {
	DeliveryID int64 `json:"deliveryId"`
}

// Kind names the job.
func (DeliverJob) Kind() string { return "deliver" }

// ExpiryJob reminds of and deletes whatever is due.
type ExpiryJob struct{}

// Kind names the job.
func (ExpiryJob) Kind() string { return "expiry" }

// RolloutJob moves a roll-out along until it ends or halts.
type RolloutJob struct {
	RolloutID string `json:"rolloutId"`
}

// Kind names the job.
func (RolloutJob) Kind() string { return "rollout" }

// RetentionJob removes old history.
type RetentionJob struct{}

// Kind names the job.
func (RetentionJob) Kind() string { return "retention" }

// DeliveryAttempts spreads the retries of a notice over about four hours.
const DeliveryAttempts = 10

// Enqueue queues a job that runs at the given time, or at once for the zero time, if the transaction commits.
func (t *Tx) Enqueue(ctx context.Context, job river.JobArgs, at time.Time) error {
	opts := &river.InsertOpts{ScheduledAt: at}
	if _, ok := job.(DeliverJob); ok {
		opts.Queue, opts.MaxAttempts = DeliveryQueue, DeliveryAttempts
	}
	_, err := t.jobs.InsertTx(ctx, t.tx, job, opts)
	return wrap("queue a job", err)
}

// DeliveryQueue keeps slow receivers from holding up expiry and roll-outs.
const DeliveryQueue = "deliveries"

// Notify queues a notice for every channel that wants it.
//
// An endpoint that flaps gets two notices of a topic in a quiet period at once: that it broke, and that it
// recovered. Later ones wait for the period's end, and each replaces the one before, so the last state is told.
func (t *Tx) Notify(ctx context.Context, cfg *config.Config, n endpoint.Notice) error {
	quiet := cfg.Notifications.QuietPeriod.Std()
	for _, channel := range cfg.ChannelsFor(n) {
		row, err := t.q.InsertDelivery(ctx, db.InsertDeliveryParams{
			Channel: channel, EndpointID: n.EndpointID, Topic: n.Kind.Topic(), Notice: n, QuietSeconds: quiet.Seconds(),
		})
		if err != nil {
			return wrap("log a notice", err)
		}
		var at time.Time
		if row.State == string(endpoint.DeliveryHeld) {
			at = row.DueAt
		}
		if err := t.Enqueue(ctx, DeliverJob{DeliveryID: row.ID}, at); err != nil {
			return err
		}
	}
	return nil
}

// Prune removes the history that has outlived its retention.
func (s *Store) Prune(ctx context.Context, keep config.Retention, now time.Time) error {
	return wrap("remove old history", s.q.Prune(ctx, db.PruneParams{
		EventsBefore: now.Add(-keep.Events.Std()), DeliveriesBefore: now.Add(-keep.Deliveries.Std()),
	}))
}

package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/portico-portal/portico/internal/endpoint"
	"github.com/portico-portal/portico/internal/store"
)

// Extend proposes a new expiry, or none for nil. It asks for nothing else: the objects stay as they were approved.
func (s *Service) Extend(ctx context.Context, a endpoint.Actor, id string, until *time.Time, reason string, t Terms) (endpoint.Endpoint, error) {
	base, err := s.editable(ctx, a, id)
	if err != nil {
		return endpoint.Endpoint{}, err
	}
	return s.write(ctx, a, t, keyFor(a, t.IdempotencyKey, "extend "+id, endpoint.Spec{ExpiresAt: until}.Normalize()), func(key store.IdempotencyKey) (string, error) {
		if err := cmp.Or(readyFor(base, t.IfVersion), mustBeLive(base)); err != nil {
			return "", err
		}
		spec := base.Spec
		spec.ExpiresAt, spec.Reason = until, cmp.Or(reason, "Change the expiry")
		d := s.restate(a, endpoint.KindChange, endpoint.OriginExtension, spec, base)
		if unchanged(base, d.Spec) {
			return id, nil
		}
		d.Findings.Add(d.checkAgainstBase(s.now())...)
		d.Findings.Add(s.classBook().lostRights(ctx, d.Request)...)
		d.Findings.Add(blockedExpiry(d.Request)...)
		d.weigh()
		d.decide(s.now())
		return s.submit(ctx, a, d, key)
	})
}

// blockedExpiry refuses an expiry whose deletion would hang, at a point where the endpoint takes no more changes.
func blockedExpiry(r endpoint.Request) endpoint.Findings {
	if r.Spec.ExpiresAt == nil || !deletionProtected(r.Plan) {
		return nil
	}
	return endpoint.Findings{endpoint.Errorf("expiry-blocked", "expiresAt", "Deletion protection would keep the load balancer running past its expiry.").
		WithFix("Set deletionProtection to false, or leave out the expiry.")}
}

// scheduleExpiry queues the reminder and the deletion. The job looks at what is due, so one that an extension
// has overtaken does nothing.
func scheduleExpiry(ctx context.Context, tx *store.Tx, at time.Time, reminder time.Duration) error {
	if err := tx.Enqueue(ctx, store.ExpiryJob{}, at.Add(-reminder)); err != nil {
		return err
	}
	return tx.Enqueue(ctx, store.ExpiryJob{}, at)
}

// Expire reminds teams of what is about to expire, and deletes what has. It is the portal's own work, and has no caller to authorize.
func (s *Service) Expire(ctx context.Context) error {
	cfg, now := s.config.Current(), s.now()
	reminding := s.store.InTx(ctx, func(tx *store.Tx) error {
		due, err := tx.MarkReminded(ctx, now, cfg.Policy.ExpiryReminder.Std())
		for i := 0; err == nil && i < len(due); i++ {
			text := fmt.Sprintf("It will be deleted at %s, unless it is extended.", due[i].Spec.ExpiresAt.Format(time.RFC3339))
			err = tx.Notify(ctx, cfg, endpoint.NewNotice(endpoint.NoticeExpiring, due[i].ID, due[i].Spec, text))
		}
		return err
	})
	ids, err := s.store.ExpiredIDs(ctx, now)
	errs := []error{reminding, err}
	for _, id := range ids {
		errs = append(errs, s.store.InTx(ctx, func(tx *store.Tx) error { return s.expire(ctx, tx, id, now) }))
	}
	return errors.Join(errs...)
}

// expire needs no new approval: the expiry was part of the approved spec.
func (s *Service) expire(ctx context.Context, tx *store.Tx, id string, now time.Time) error {
	e, err := tx.LockRecord(ctx, id)
	if err != nil || e.Kind.Ends() || e.Spec.ExpiresAt == nil || e.Spec.ExpiresAt.After(now) {
		return err
	}
	d := s.ending(endpoint.System(), e, Ending{Reason: "Expired at " + e.Spec.ExpiresAt.Format(time.RFC3339)})
	d.Origin = endpoint.OriginExpiry
	d.Policy = endpoint.Decision{Outcome: endpoint.OutcomeApprove, Text: "The expiry was approved with the endpoint."}
	if e.PendingRequest != nil {
		if err := s.supersede(ctx, tx, endpoint.System(), e.PendingRequest.ID, "The endpoint expired."); err != nil {
			return err
		}
	}
	if err := s.open(ctx, tx, endpoint.System(), d); err != nil {
		return err
	}
	return s.enact(ctx, tx, endpoint.System(), d.Request, e)
}

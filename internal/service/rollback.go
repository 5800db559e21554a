package service

import (
	"cmp"
	"context"
	"fmt"

	"github.com/portico-portal/portico/internal/endpoint"
	"github.com/portico-portal/portico/internal/store"
)

// Rollback proposes an earlier revision's spec, rendered with today's class. Revision 0 is the previous one.
// The expiry stays as it is today.
func (s *Service) Rollback(ctx context.Context, a endpoint.Actor, id string, revision int, reason string, t Terms) (endpoint.Endpoint, error) {
	base, err := s.editable(ctx, a, id)
	if err != nil {
		return endpoint.Endpoint{}, err
	}
	return s.write(ctx, a, t, keyFor(a, t.IdempotencyKey, "rollback "+id, revision), func(key store.IdempotencyKey) (string, error) {
		spec, err := s.rollbackSpec(ctx, base, revision, reason)
		if err != nil {
			return "", err
		}
		return s.propose(ctx, a, Proposal{Spec: spec, Terms: t}, &base, endpoint.OriginRollback, key)
	})
}

// PreviewRollback shows what Rollback would request.
func (s *Service) PreviewRollback(ctx context.Context, a endpoint.Actor, id string, revision int) (endpoint.Preview, error) {
	base, err := s.visible(ctx, a, id)
	if err != nil {
		return endpoint.Preview{}, err
	}
	spec, err := s.rollbackSpec(ctx, base, revision, "")
	if err != nil {
		return endpoint.Preview{}, err
	}
	d := s.newDraft(a, endpoint.KindChange, spec, &base)
	d.Origin = endpoint.OriginRollback
	err = s.check(ctx, d, factsForShowing)
	return d.Preview, err
}

func (s *Service) rollbackSpec(ctx context.Context, base store.Record, revision int, reason string) (endpoint.Spec, error) {
	if revision == 0 {
		revision = base.Revision - 1
	}
	if revision < 1 || revision > base.Revision {
		return endpoint.Spec{}, endpoint.ErrInvalid.With(endpoint.Errorf("unknown-revision", "revision", "There is no such revision to go back to: the endpoint is at revision %d.", base.Revision).
			WithFix("Pick one from its history."))
	}
	old, err := s.store.Revision(ctx, base.ID, revision)
	old.Spec.ExpiresAt, old.Spec.Reason = base.Spec.ExpiresAt, cmp.Or(reason, fmt.Sprintf("Roll back to revision %d", revision))
	return old.Spec, err
}

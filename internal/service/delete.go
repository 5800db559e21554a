package service

import (
	"context"
	"fmt"

	"github.com/portico-portal/portico/internal/endpoint"
	"github.com/portico-portal/portico/internal/store"
)

// Ending says how an endpoint should end.
type Ending struct {
	Reason string
	// Release leaves the objects running, and only stops managing them.
	Release bool
	// DeleteService deletes an adopted Service, which would otherwise stay as a ClusterIP one.
	DeleteService bool
	Terms
}

// End requests an endpoint's deletion or release. Repeating it once that is approved changes nothing.
func (s *Service) End(ctx context.Context, a endpoint.Actor, id string, how Ending) (endpoint.Endpoint, error) {
	base, err := s.editable(ctx, a, id)
	if err != nil {
		return endpoint.Endpoint{}, err
	}
	return s.write(ctx, a, how.Terms, keyFor(a, how.IdempotencyKey, "end "+id, how), func(key store.IdempotencyKey) (string, error) {
		if base.Phase == endpoint.Deleted || base.Kind.Ends() && how.Release == (base.Kind == endpoint.KindRelease) {
			return id, nil
		}
		if err := readyFor(base, how.IfVersion); err != nil {
			return "", err
		}
		if base.Revision == 0 {
			return id, s.discard(ctx, a, base)
		}
		return s.submit(ctx, a, s.checkedEnding(a, base, how), key)
	})
}

// PreviewEnd shows what End would request for a live endpoint.
func (s *Service) PreviewEnd(ctx context.Context, a endpoint.Actor, id string, how Ending) (endpoint.Preview, error) {
	base, err := s.visible(ctx, a, id)
	if err != nil {
		return endpoint.Preview{}, err
	}
	return s.checkedEnding(a, base, how).Preview, nil
}

func (s *Service) checkedEnding(a endpoint.Actor, base store.Record, how Ending) *draft {
	d := s.ending(a, base, how)
	if !how.Release && deletionProtected(base.Plan) {
		// The controller would hold the object for good, and a deleting endpoint takes no more changes.
		d.Findings.Add(endpoint.Errorf("deletion-protected", "options.deletionProtection", "The load balancer has deletion protection.").
			WithFix("Set deletionProtection to false first, and then delete the endpoint."))
	}
	d.decide(s.now())
	return d
}

func deletionProtected(p endpoint.Plan) bool { return p.Options["deletionProtection"].Bool() }

func (s *Service) ending(a endpoint.Actor, base store.Record, how Ending) *draft {
	spec := base.Spec
	spec.Reason = how.Reason
	d := s.restate(a, endpoint.KindDelete, "", spec, base)
	adopted := base.Plan.Adopt
	d.Plan.KeepService = !how.Release && !how.DeleteService && adopted != nil && adopted.Kind == "Service"
	d.Summary, d.Impact.Text = "Deletes "+base.Summary, "Traffic stops, and the address is given up."
	switch {
	case how.Release:
		d.Kind = endpoint.KindRelease
		d.Summary, d.Impact.Text = "Releases "+base.Summary, "The objects keep running, and the portal stops managing them and their hosts."
	case d.Plan.KeepService:
		d.Impact.Text += fmt.Sprintf(" The Service %s stays as a ClusterIP one, since other workloads may call it.", adopted.Name)
	}
	return d
}

// discard deletes an endpoint that was never approved. Nothing is on the cluster, so nobody has to agree.
func (s *Service) discard(ctx context.Context, a endpoint.Actor, read store.Record) error {
	return s.store.InTx(ctx, func(tx *store.Tx) error {
		e, err := s.relock(ctx, tx, a, read)
		if err != nil {
			return err
		}
		if err := tx.Discard(ctx, e); err != nil {
			return err
		}
		return tx.Audit(ctx, auditEndpoint(a, "endpoint.discarded", e, ""))
	})
}

func auditEndpoint(a endpoint.Actor, action string, e store.Record, detail string) endpoint.AuditEntry {
	return auditOf(a, action, endpoint.Request{EndpointID: e.ID, Spec: e.Spec}, detail)
}

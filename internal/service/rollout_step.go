package service

import (
	"context"
	"fmt"

	"github.com/portico-portal/portico/internal/endpoint"
	"github.com/portico-portal/portico/internal/store"
)

// StepRollout moves a running roll-out as far as it can go now, and reports whether it is still running.
// It is the portal's own work on an approved batch, and has no caller to authorize.
func (s *Service) StepRollout(ctx context.Context, id string) (running bool, err error) {
	for {
		// One transaction for each endpoint, so that no two endpoints' locks are ever held together.
		var next *endpoint.RolloutItem
		err = s.store.InTx(ctx, func(tx *store.Tx) error {
			r, err := tx.LockRollout(ctx, id)
			if err == nil && r.State == endpoint.RolloutRunning {
				next, err = s.settle(ctx, tx, &r)
			}
			if running = r.State == endpoint.RolloutRunning; err != nil || next == nil {
				return err
			}
			return s.startItem(ctx, tx, r, *next)
		})
		if endpoint.KindOf(err) != "" && next != nil {
			next.State, next.Note = endpoint.ItemSkipped, err.Error()
			err = s.store.InTx(ctx, func(tx *store.Tx) error { return tx.SaveRolloutItem(ctx, id, *next) })
		}
		if err != nil || next == nil {
			return running, err
		}
	}
}

// settle records how the items in flight turned out, halts or ends the roll-out, and returns an item that may start now.
func (s *Service) settle(ctx context.Context, tx *store.Tx, r *endpoint.Rollout) (*endpoint.RolloutItem, error) {
	flying, err := tx.RolloutItems(ctx, r.ID, 0, endpoint.ItemApplying)
	if err != nil {
		return nil, err
	}
	busy := 0
	for _, item := range flying {
		e, err := tx.Record(ctx, item.EndpointID)
		if err != nil {
			return nil, err
		}
		switch {
		case e.Revision > item.BaseRevision+1:
			item.State, item.Note = endpoint.ItemDone, "A later revision has followed."
		case e.Phase == endpoint.Ready:
			item.State = endpoint.ItemDone
		case e.Phase.Problem():
			item.State, item.Note = endpoint.ItemFailed, fmt.Sprintf("%s on %s is %s.", item.Name, item.Cluster, e.Phase)
			if e.Diagnosis != nil {
				item.Note += " " + e.Diagnosis.Cause
			}
			r.State, r.Note = endpoint.RolloutHalted, item.Note
		default:
			busy++
			continue
		}
		if err := tx.SaveRolloutItem(ctx, r.ID, item); err != nil {
			return nil, err
		}
	}

	waiting, err := tx.RolloutItems(ctx, r.ID, 1, endpoint.ItemWaiting)
	switch {
	case err != nil:
		return nil, err
	case r.State == endpoint.RolloutHalted:
		return nil, saveRollout(ctx, tx, endpoint.System(), "halted", *r)
	case len(waiting)+busy == 0:
		r.State = endpoint.RolloutDone
		return nil, saveRollout(ctx, tx, endpoint.System(), "done", *r)
	case len(waiting) == 0, busy >= r.Parallel, r.SteppedAt != nil && s.now().Sub(*r.SteppedAt) < r.Interval():
		return nil, nil
	}
	return &waiting[0], nil
}

// startItem opens the reviewed change as the proposer's request, with the roll-out's approval on it. Policy still
// applies: a rule that asks for more people leaves the request open for them.
func (s *Service) startItem(ctx context.Context, tx *store.Tx, r endpoint.Rollout, item endpoint.RolloutItem) error {
	e, err := tx.Record(ctx, item.EndpointID)
	if err != nil {
		return err
	}
	if e.Revision != item.BaseRevision || e.PendingRequest != nil {
		return endpoint.ErrConflict.Errorf("The endpoint has changed, or has an open request, since the roll-out was proposed.")
	}
	proposer, spec := endpoint.Actor{UserID: r.RequesterID, Name: r.Requester}, e.Spec
	spec.Reason = r.Reason
	d := s.restate(proposer, endpoint.KindChange, endpoint.OriginRollout, spec, e)
	d.Plan, d.Summary, d.Objects = item.Plan, item.Plan.Summary, item.Plan.Objects
	d.Impact, d.Diff = item.Impact, &endpoint.Diff{Objects: item.Diff}
	d.Findings.Add(item.Findings...)
	d.Findings.Add(unforeseenOutage(d.Request, e)...)
	d.decide(s.now())
	if err := d.refusal(); err != nil {
		return err
	}
	if e, err = s.admit(ctx, tx, proposer, d); err != nil {
		return err
	}

	approver := endpoint.Actor{UserID: r.ApproverID, Name: r.Approver, Groups: r.ApproverGroups, Platform: true}
	enacted, err := s.addApproval(ctx, tx, approver, d.Request, e, Verdict{Comment: "Roll-out " + r.ID})
	if item.State = endpoint.ItemApplying; err == nil && !enacted {
		item.State, item.Note = endpoint.ItemSkipped, "It is waiting in the queue. "+d.Policy.Text
		err = s.askForApproval(ctx, tx, d.Request)
	}
	if err != nil {
		return err
	}
	r.SteppedAt = new(s.now())
	if err := tx.SaveRollout(ctx, r); err != nil {
		return err
	}
	return tx.SaveRolloutItem(ctx, r.ID, item)
}

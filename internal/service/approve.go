package service

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/portico-portal/portico/internal/endpoint"
	"github.com/portico-portal/portico/internal/policy"
	"github.com/portico-portal/portico/internal/store"
)

// Approve adds the actor's approval. The request stays pending until its rule has as many as it asks for.
// Rights and policy are checked again, as they are today.
func (s *Service) Approve(ctx context.Context, a endpoint.Actor, id string, v Verdict) (endpoint.Request, error) {
	seen, err := s.visibleRequest(ctx, a, id)
	if err != nil {
		return endpoint.Request{}, err
	}
	known := s.classBook()
	known.find(ctx, seen.Spec.Cluster, seen.Spec.Class) // It may need a connection, which a transaction must not wait for.
	if err := s.reroute(ctx, known.cfg, seen); err != nil {
		return endpoint.Request{}, err
	}
	return s.decideOn(ctx, a, seen, "approve", v, func(tx *store.Tx, r endpoint.Request, e store.Record) error {
		refused := s.recheck(ctx, known, &r, e)
		lost, err := recheckPeople(ctx, tx, known.cfg, &r)
		if err != nil {
			return err
		}
		if err := mayApprove(known.cfg, a, r, v.Emergency); err != nil {
			return err
		}
		if refused.Add(lost...); refused != nil {
			return endpoint.ErrConflict.With(refused...)
		}
		if v.Emergency {
			if err := needComment(v.Comment, "An emergency approval"); err != nil {
				return err
			}
		}
		_, err = s.addApproval(ctx, tx, a, r, e, v)
		return err
	})
}

// addApproval records an approval, and enacts the request if that was the last one needed.
func (s *Service) addApproval(ctx context.Context, tx *store.Tx, a endpoint.Actor, r endpoint.Request, e store.Record, v Verdict) (enacted bool, err error) {
	given := endpoint.Approval{UserID: a.UserID, By: a.Name, Groups: a.Groups, Platform: a.Platform, Comment: strings.TrimSpace(v.Comment), Emergency: v.Emergency}
	if err := tx.AddApproval(ctx, r, given); err != nil {
		return false, err
	}
	r.Approvals = append(slices.DeleteFunc(r.Approvals, func(old endpoint.Approval) bool { return old.UserID == a.UserID }), given)
	if r.Comment = given.Comment; policy.Satisfied(r.Policy, r.Approvals) {
		return true, s.enact(ctx, tx, a, r, e)
	}
	if err := tx.Touch(ctx, e.ID); err != nil {
		return false, err
	}
	return false, tx.Audit(ctx, auditOf(a, "request.approval_added", r, given.Comment))
}

// enact makes a request its endpoint's next revision, which is what the worker acts on.
func (s *Service) enact(ctx context.Context, tx *store.Tx, by endpoint.Actor, r endpoint.Request, base store.Record) error {
	r.State = endpoint.RequestApproved
	entry := auditOf(by, "request.approved", r, r.Comment)
	entry.Before, entry.After = specsOf(r, &base)
	var names []string
	for _, given := range r.Approvals {
		names = append(names, given.By)
		entry.Emergency = entry.Emergency || given.Emergency
	}
	detail := "Approved by " + strings.Join(names, " and ") + "."
	switch {
	case entry.Emergency:
		entry.Action, detail = "request.emergency_approved", withComment("Approved in an emergency by "+by.Name, r.Comment)
	case len(names) == 0:
		entry.Detail, detail = r.Policy.Text, r.Policy.Text
	}

	status := endpoint.NewStatus(r.BaseRevision+1, endpoint.Applying, endpoint.StatePassed, detail)
	if r.Kind.Ends() {
		status.Phase = endpoint.Deleting
	}
	if !r.Impact.Replaces && len(base.Addresses) > 0 {
		status.Addresses = base.Addresses // The live revision keeps serving there.
	}
	if err := tx.Approve(ctx, r, by, status); err != nil {
		return err
	}
	if err := tx.Audit(ctx, entry); err != nil {
		return err
	}
	if at := r.Spec.ExpiresAt; at != nil && !r.Kind.Ends() {
		if err := scheduleExpiry(ctx, tx, *at, s.config.Current().Policy.ExpiryReminder.Std()); err != nil {
			return err
		}
	}
	return s.notify(ctx, tx, endpoint.NoticeDecided, r, fmt.Sprintf("Request to %s it: %s", r.Kind, detail))
}

// MaxBatch is the most requests that ApproveMany takes.
const MaxBatch = 100

// BatchResult is what became of one request of a batch.
type BatchResult struct {
	ID    string                `json:"id"`
	State endpoint.RequestState `json:"state,omitempty"`
	Error string                `json:"error,omitempty" doc:"Why it was not approved."`
}

// ApproveMany approves low-risk requests one by one. Any other has to be opened, and is reported.
func (s *Service) ApproveMany(ctx context.Context, a endpoint.Actor, ids []string, comment string) ([]BatchResult, error) {
	if !s.Reviews(a) || a.ReadOnly() {
		return nil, endpoint.ErrForbidden.Errorf("Only an approver can do that.")
	}
	if len(ids) == 0 || len(ids) > MaxBatch {
		return nil, endpoint.ErrInvalid.With(endpoint.Errorf("out-of-range", "ids", "A batch has 1 to %d requests.", MaxBatch).WithFix("Select the requests to approve."))
	}
	results := make([]BatchResult, len(ids))
	for i, id := range ids {
		r, err := s.visibleRequest(ctx, a, id)
		if err == nil && !r.LowRisk() {
			err = endpoint.ErrConflict.Errorf("This request is not low-risk. Open it to decide.")
		}
		if err == nil {
			r, err = s.Approve(ctx, a, id, Verdict{Comment: comment})
		}
		if err != nil && endpoint.KindOf(err) == "" {
			return nil, err
		}
		results[i] = BatchResult{ID: id, State: r.State}
		if err != nil {
			results[i].Error = err.Error()
		}
	}
	return results, nil
}

package service

import (
	"context"

	"github.com/portico-portal/portico/internal/config"
	"github.com/portico-portal/portico/internal/endpoint"
	"github.com/portico-portal/portico/internal/provider/registry"
	"github.com/portico-portal/portico/internal/store"
)

// recheck puts today's decision on a pending request, and says why it can no longer be approved.
func (s *Service) recheck(ctx context.Context, known classBook, r *endpoint.Request, e store.Record) (refused endpoint.Findings) {
	if r.State != endpoint.RequestPending {
		return nil
	}
	r.Policy, refused = s.decisionToday(known.cfg, *r)
	if r.BaseRevision != e.Revision {
		refused.Add(endpoint.Errorf("outdated-request", "", "The request is based on revision %d, and the endpoint is at %d.", r.BaseRevision, e.Revision).
			WithFix("Reject it, and have it made again."))
	}
	if r.Kind.Ends() {
		return refused
	}
	if at := r.Spec.ExpiresAt; at != nil && !at.After(s.now()) {
		refused.Add(endpoint.Errorf("expiry-passed", "expiresAt", "The requested expiry has passed.").WithFix("Ask for a new request."))
	}
	refused.Add(unforeseenOutage(*r, e)...)
	return append(refused, known.lostRights(ctx, *r)...)
}

// decisionToday says who has to approve a pending request. Where today's rule would ask nobody, those who were asked still decide.
func (s *Service) decisionToday(cfg *config.Config, r endpoint.Request) (endpoint.Decision, endpoint.Findings) {
	decision, refused := cfg.Rules.Decide(placeOf(cfg, r.Spec).subject(r, s.now()))
	if decision.Outcome != endpoint.OutcomeReview {
		decision = r.Policy
	}
	return decision, refused
}

// unforeseenOutage refuses a change that was to start a stuck endpoint over, once that has an address to lose.
func unforeseenOutage(r endpoint.Request, e store.Record) endpoint.Findings {
	if !r.Impact.StartsOver || len(e.Addresses) == 0 {
		return nil
	}
	return endpoint.Findings{endpoint.Errorf(CodeAcknowledge, "", "The endpoint has got an address since this was requested, and the change would now replace it, with an outage.").
		WithFix("If it is still needed, request it again and acknowledge that.")}
}

// lostRights says what a request asks for that its team may no longer have.
func (b classBook) lostRights(ctx context.Context, r endpoint.Request) endpoint.Findings {
	p, lost := locate(b.cfg, r.Spec.Team, r.Spec.Cluster)
	if lost != nil {
		return lost
	}
	lost = p.checkHosts(r.Spec.Hosts)
	if !p.mightOwnNamespace(r.Spec.Namespace) { // The worker checks the labels, which can change until it applies.
		lost.Add(p.foreignNamespace(r.Spec.Namespace))
	}
	class, ok := b.find(ctx, r.Spec.Cluster, r.Spec.Class)
	switch {
	case !ok || class.Disabled || !class.Offers(r.Spec.Exposure) || !p.team.MayUseClass(class):
		lost.Add(endpoint.Errorf("class-not-offered", "class", "Class %s no longer offers team %s %s endpoints.", r.Spec.Class, r.Spec.Team, r.Spec.Exposure).
			WithFix("Ask for a request with another class."))
	// An extension asks for no option anew. Errors that the request's own class gives too come from reading no cluster.
	case r.Origin != endpoint.OriginExtension && len(misfits(r, r.Plan.Class)) == 0:
		lost.Add(misfits(r, class)...)
	}
	return lost
}

// misfits returns the errors that a request's spec has under a class.
func misfits(r endpoint.Request, class endpoint.Class) endpoint.Findings {
	p, known := registry.Get(class.Provider)
	if !known {
		return nil
	}
	_, findings := renderAgain(p, r.Spec, r.Plan, class)
	return findings.Of(endpoint.SeverityError)
}

// recheckPeople gives a request's approvals their givers' standing of today, and refuses it if its requester has lost theirs.
func recheckPeople(ctx context.Context, tx *store.Tx, cfg *config.Config, r *endpoint.Request) (endpoint.Findings, error) {
	for i, given := range r.Approvals {
		who, err := tx.Requester(ctx, given.UserID)
		if err != nil {
			return nil, err
		}
		if who != nil {
			today := standing(cfg, *who)
			r.Approvals[i].Groups, r.Approvals[i].Platform = today.Groups, today.Platform
		}
	}
	who, err := tx.Requester(ctx, r.RequesterID)
	if err != nil || who == nil || standing(cfg, *who).Sees(r.Spec.Team) {
		return nil, err
	}
	return endpoint.Findings{endpoint.Errorf("requester-lost-access", "", "%s can no longer act for team %s.", r.Requester, r.Spec.Team).
		WithFix("Reject the request. A member of the team can make it again.")}, nil
}

// standing is the rights that a person has by what was last confirmed about them.
func standing(cfg *config.Config, who store.Requester) (today endpoint.Actor) {
	if !who.Blocked {
		today.Groups = who.Groups
		today.Teams, today.Platform = cfg.Membership(who.Groups, who.VerifiedEmail)
	}
	return today
}

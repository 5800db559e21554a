package service

import (
	"context"
	"slices"

	"github.com/portico-portal/portico/internal/endpoint"
	"github.com/portico-portal/portico/internal/provider"
	"github.com/portico-portal/portico/internal/provider/registry"
	"github.com/portico-portal/portico/internal/store"
)

// rerender renders a live endpoint's spec with today's class and renderer, from the backends as they were.
// It returns nil if that gives the approved objects. Comparing results, and not versions, is what notices
// a changed renderer. The draft has errors if the spec no longer fits the class.
func (s *Service) rerender(ctx context.Context, known classBook, e store.Record) *draft {
	class, ok := known.liveClass(ctx, e)
	if !ok {
		return nil
	}
	p, _ := registry.Get(class.Provider)
	plan, findings := renderAgain(p, e.Spec, e.Plan, class)
	if !findings.HasErrors() && slices.EqualFunc(plan.Objects, e.Plan.Objects, endpoint.Object.Equal) {
		return nil
	}
	d := s.restate(endpoint.System(), endpoint.KindChange, endpoint.OriginRollout, e.Spec, e)
	d.provider = p
	if d.Findings.Add(findings...); !findings.HasErrors() {
		d.setPlan(plan)
	}
	return d
}

// renderAgain renders a spec with a class, from the backends that its plan was made with. It reads no cluster.
func renderAgain(p provider.Provider, spec endpoint.Spec, was endpoint.Plan, class endpoint.Class) (endpoint.Plan, endpoint.Findings) {
	in := provider.Input{Spec: spec, Class: class, Previous: &was}
	if len(was.Backing) > 0 { // Otherwise it has no backends, or was approved without their being checked.
		in.Around = &endpoint.Surroundings{Services: was.Backing}
	}
	return provider.Build(p, in)
}

// Outdated lists the endpoints that today's classes or renderer would give other objects, with what would change.
func (s *Service) Outdated(ctx context.Context, a endpoint.Actor) ([]endpoint.RolloutItem, error) {
	if err := mustBePlatform(a); err != nil {
		return nil, err
	}
	ids, err := s.store.LiveIDs(ctx)
	if err != nil {
		return nil, err
	}
	items, known := []endpoint.RolloutItem{}, s.classBook()
	for chunk := range slices.Chunk(ids, store.MaxPageSize) {
		records, err := s.store.Records(ctx, chunk)
		if err != nil {
			return nil, err
		}
		for _, e := range records {
			if d := s.rerender(ctx, known, e); d != nil {
				items = append(items, d.item())
			}
		}
	}
	return items, nil
}

func (d *draft) item() endpoint.RolloutItem {
	item := endpoint.RolloutItem{
		EndpointID: d.EndpointID, Name: d.Spec.Name, Team: d.Spec.Team, Cluster: d.Spec.Cluster, Class: d.Spec.Class,
		BaseRevision: d.BaseRevision, Findings: d.Findings, State: endpoint.ItemWaiting, Plan: d.Plan,
	}
	if d.Findings.HasErrors() {
		item.State, item.Note = endpoint.ItemSkipped, "The spec no longer fits its class, so its team has to edit it."
		return item
	}
	d.weigh()
	item.Impact, item.Diff = d.Impact, d.Diff.Objects
	return item
}

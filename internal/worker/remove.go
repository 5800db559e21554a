package worker

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/portico-portal/portico/internal/diagnose"
	"github.com/portico-portal/portico/internal/endpoint"
	"github.com/portico-portal/portico/internal/k8s"
)

// remove ends an endpoint: it deletes the objects, or gives them up. It also serves a tombstone whose object
// has come back, written late by a replica that had lost the cluster.
func (p *pass) remove(ctx context.Context) (diagnose.Apply, error) {
	r := p.r
	if err := p.checkNotAhead(); err != nil {
		return diagnose.Apply{}, err
	}
	var doomed []endpoint.Live
	for _, live := range slices.Clone(p.objects) {
		var err error
		switch {
		case !p.lock.held():
			err = errLapsed
		case r.work.Kind == endpoint.KindRelease:
			err = p.release(ctx, live)
		case p.plan.KeepService && live.Kind == k8s.Service.Name && live.Metadata.Name == r.work.Spec.Name && live.DeletedAt == nil:
			err = p.demote(ctx, live)
		default:
			doomed = append(doomed, live)
		}
		if err != nil {
			return diagnose.Apply{}, about(live.Ref(), err)
		}
	}
	if r.appliedAt.IsZero() {
		r.appliedAt = p.now
	}
	if err := p.deleteAll(ctx, doomed); err != nil {
		return diagnose.Apply{}, err
	}
	if len(p.objects) == 0 {
		p.report.AppliedRevision, p.report.HeldRevision = r.work.Revision, 0
	}
	return diagnose.Apply{State: diagnose.ApplyDone, At: r.appliedAt}, nil
}

// deleteAll asks for each deletion once. Finalizers are their controllers' to remove: stripping one would leave
// a load balancer running and billed.
func (p *pass) deleteAll(ctx context.Context, doomed []endpoint.Live) error {
	var again error
	for _, live := range doomed {
		if live.DeletedAt != nil {
			p.lookAgain(p.now.Add(recheck))
			continue
		}
		if !p.lock.held() {
			return errLapsed
		}
		if err := p.client.Delete(ctx, live); err != nil {
			return about(live.Ref(), err)
		}
		p.step("Deleting", false, live.Ref(), fmt.Sprintf("The cluster was asked to delete %s.", live.Ref()))
		again = errAgain
	}
	return again
}

func (p *pass) release(ctx context.Context, live endpoint.Live) error {
	if _, err := p.client.Release(ctx, live); err != nil {
		return err
	}
	p.objects = slices.DeleteFunc(p.objects, func(l endpoint.Live) bool { return l.UID == live.UID })
	p.step("Released", false, live.Ref(), fmt.Sprintf("%s keeps running, and the portal no longer manages it.", live.Ref()))
	return nil
}

// demote leaves an adopted Service to its callers inside the cluster. The Service stays the endpoint's until its
// load balancer is gone, so that its address is not offered to anybody else before.
func (p *pass) demote(ctx context.Context, live endpoint.Live) error {
	spec, err := endpoint.Decode[corev1.ServiceSpec](live.Spec)
	if err != nil {
		return err
	}
	if spec.Type != corev1.ServiceTypeClusterIP {
		written, err := p.client.Demote(ctx, live, p.knows)
		if err != nil {
			return err
		}
		p.keep(written)
		p.step("Demoted", false, live.Ref(), fmt.Sprintf("%s is now of type ClusterIP.", live.Ref()))
		live = *written
	}
	if slices.ContainsFunc(live.Finalizers, guardsLoadBalancer) {
		p.lookAgain(p.now.Add(recheck))
		return nil
	}
	return p.release(ctx, live)
}

func guardsLoadBalancer(finalizer string) bool {
	return finalizer == "service.kubernetes.io/load-balancer-cleanup" || finalizer == "service.k8s.aws/resources" ||
		strings.HasPrefix(finalizer, "service.eks.amazonaws.com/") || strings.HasPrefix(finalizer, "gke.networking.io/l4-")
}

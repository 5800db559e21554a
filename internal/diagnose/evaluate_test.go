package diagnose_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/portico-portal/portico/internal/diagnose"
	"github.com/portico-portal/portico/internal/endpoint"
)

const (
	ready        = endpoint.Ready
	provisioning = endpoint.Provisioning
	stalled      = endpoint.Stalled
	degraded     = endpoint.Degraded

	noSubnets = "Failed build model due to couldn't auto-discover subnets: unable to resolve at least one subnet"
	noFreeIPs = `Failed to allocate IP for "shop/site": no available IPs`
	albName   = "k8s-shop-site-1-2.eu-west-1.elb.amazonaws.com"
)

func TestAServiceThatNothingImplementsStallsAndOffersNodePort(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "loadbalancer")
	w.Classes = []endpoint.Class{{Name: "ports", Provider: "nodeport", Exposures: []endpoint.Exposure{endpoint.Public}}}
	w.is(provisioning, "").untilNext().is(stalled, "no-load-balancer")
	if waited := w.Now.Sub(w.Apply.At); waited > 10*time.Second {
		t.Errorf("stalled only after %s", waited)
	}
	d := w.diagnosis()
	if !strings.Contains(d.Fix, "MetalLB") || !strings.Contains(d.Fix, "NodePort") || d.Remedy.Label != "Switch to NodePort" || d.Remedy.Spec.Class != "ports" {
		t.Errorf("got %+v", d)
	}
	w.after(time.Hour).publish("ip", "192.0.2.7").is(ready, "")
}

func TestApplyOutcomes(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		apply diagnose.Apply
		wait  time.Duration
		phase endpoint.Phase
		code  string
	}{
		"pending":             {diagnose.Apply{}, time.Hour, endpoint.Applying, ""},
		"a hiccup":            {diagnose.Apply{State: diagnose.ApplyRetrying, Message: "EOF"}, time.Second, endpoint.Applying, ""},
		"a lasting error":     {diagnose.Apply{State: diagnose.ApplyRetrying, Message: "EOF"}, time.Minute, stalled, "unknown"},
		"a known error":       {diagnose.Apply{State: diagnose.ApplyRetrying, Message: `failed calling webhook "a.example.org"`}, 0, stalled, "webhook-down"},
		"a refusal":           {diagnose.Apply{State: diagnose.ApplyRefused, Message: "provided port is already allocated"}, 0, endpoint.Failed, "node-port-taken"},
		"someone else's name": {diagnose.Apply{State: diagnose.ApplyForeign}, 0, endpoint.Failed, "name-taken"},
		"held back":           {diagnose.Apply{State: diagnose.ApplyHeld, Message: "No right."}, 0, stalled, "apply-held"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, "loadbalancer")
			w.Apply, w.Objects = c.apply, nil
			w.Apply.At = w.Now
			w.after(c.wait).is(c.phase, c.code)
		})
	}
}

func TestWarningsAndSuccessesWithinOneSecondKeepTheirOrder(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "loadbalancer").is(provisioning, "")
	w.warn("AllocationFailed", noFreeIPs).is(stalled, "metallb-pool-exhausted")
	w.warn("FailedBuildModel", noSubnets).is(stalled, "aws-subnet-discovery")
	w.publish("ip", "192.0.2.7").is(ready, "")
	w.note("EnsuredLoadBalancer").is(ready, "")
	w.warn("AllocationFailed", noFreeIPs).is(degraded, "metallb-pool-exhausted")
	w.note("EnsuredLoadBalancer").is(ready, "")
}

func TestAFailureOutlivesItsEvent(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "aws-alb").publish("hostname", albName).note("SuccessfullyReconciled").is(ready, "")
	w.after(time.Minute).warn("FailedBuildModel", noSubnets).is(degraded, "aws-subnet-discovery")
	w.Events = nil
	w.after(90*24*time.Hour).is(degraded, "aws-subnet-discovery")
	w.note("SuccessfullyReconciled").is(ready, "")
}

func TestWarningsThatAreNoFailure(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "loadbalancer")
	w.warn("deprecatedAnnotation", "Service uses deprecated annotation metallb.universe.tf/address-pool").is(provisioning, "")
	w.publish("ip", "192.0.2.7").is(ready, "")
	w.after(time.Second).warn("FailedToUpdateEndpointSlices", "Error updating Endpoint Slices").is(ready, "")
	w.warn("CostNotice", "This is expensive").is(ready, "")
	earlier := w.Objects[0]
	earlier.UID = "an earlier object"
	w.emit(earlier, true, "AllocationFailed", noFreeIPs).is(ready, "")
}

func TestAnUnknownWarningIsShownAsItCame(t *testing.T) {
	t.Parallel()
	const message = "the <b>flux capacitor</b> is 100% empty"
	w := newWorld(t, "azure").warn("Mystery", message).is(stalled, "unknown")
	if w.diagnosis().Evidence != message {
		t.Errorf("got %q", w.diagnosis().Evidence)
	}
}

func TestThrottlingCountsOnlyWhenItLasts(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "aws-nlb").warn("FailedDeployModel", "Throttling: Rate exceeded").is(provisioning, "")
	w.shows(endpoint.CheckAddress, endpoint.StateWaiting, "Rate exceeded").after(5*time.Minute).is(stalled, "aws-throttled")
}

func TestAChangeNeedsEvidenceNewerThanItself(t *testing.T) {
	t.Parallel()
	changed := func(t *testing.T, after time.Duration) *world {
		w := newWorld(t, "aws-alb").publish("hostname", albName).note("SuccessfullyReconciled").is(ready, "")
		return w.after(after).change(endpoint.KindChange).is(provisioning, "")
	}
	t.Run("success", func(t *testing.T) {
		changed(t, time.Minute).after(time.Second).note("SuccessfullyReconciled").is(ready, "")
	})
	t.Run("silence", func(t *testing.T) {
		changed(t, time.Minute).untilNext().is(stalled, "change-not-picked-up")
	})
	t.Run("failure behind the old address", func(t *testing.T) {
		w := changed(t, time.Minute).after(time.Second).warn("FailedBuildModel", noSubnets).is(stalled, "aws-subnet-discovery")
		w.shows(endpoint.CheckAddress, endpoint.StateFailed, "previous settings")
	})
	t.Run("failure in the second of the old success", func(t *testing.T) {
		w := changed(t, 300*time.Millisecond).warn("FailedBuildModel", noSubnets).is(provisioning, "")
		w.untilNext().is(stalled, "aws-subnet-discovery")
	})
	t.Run("an old failure is forgotten", func(t *testing.T) {
		w := newWorld(t, "aws-alb").warn("FailedBuildModel", noSubnets).is(stalled, "aws-subnet-discovery")
		w.after(time.Minute).change(endpoint.KindChange).is(provisioning, "")
	})
	t.Run("an update in progress", func(t *testing.T) {
		w := newWorld(t, "azure").publish("ip", "192.0.2.7").note("EnsuredLoadBalancer").is(ready, "")
		w.after(time.Minute).change(endpoint.KindChange).is(provisioning, "")
		w.after(time.Second).note("LoadbalancerIP").is(provisioning, "").note("EnsuringLoadBalancer").is(provisioning, "")
		w.after(time.Second).note("EnsuredLoadBalancer").is(ready, "")
	})
	t.Run("a silent controller settles", func(t *testing.T) {
		w := newWorld(t, "traefik").publish("ip", "192.0.2.7").is(ready, "")
		w.after(time.Minute).change(endpoint.KindChange).is(provisioning, "").untilNext().is(ready, "")
	})
}

func TestAControllerThatNeverReportsSuccessClearsByAQuietAttempt(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "ingress-nginx").note("Sync").publish("ip", "192.0.2.7").is(ready, "")
	w.after(time.Minute).warn("AnnotationParsingFailed", "bad").is(degraded, "nginx-invalid-value")
	w.after(time.Minute).note("Sync").is(degraded, "nginx-invalid-value").untilNext().is(ready, "")
	w.after(time.Minute).note("Sync").is(ready, "")
}

func TestSilenceIsDiagnosed(t *testing.T) {
	t.Parallel()
	newWorld(t, "traefik").is(provisioning, "").untilNext().is(stalled, "not-claimed")
	newWorld(t, "azure").note("EnsuringLoadBalancer").is(provisioning, "").untilNext().is(stalled, "no-address")
	newWorld(t, "metallb").note("IPAllocated").publish("ip", "192.0.2.7").is(provisioning, "").
		untilNext().is(stalled, "not-announced").note("nodeAssigned").is(ready, "")
	newWorld(t, "traefik", func(_ *endpoint.Spec, c *endpoint.Class) { c.NoAddress = true }).is(provisioning, "").untilNext().is(ready, "")

	w := newWorld(t, "traefik").publish("ip", "192.0.2.7").is(ready, "")
	w.Objects[0].Status = nil
	w.is(degraded, "address-lost")
	w.Objects = nil
	w.is(degraded, "object-missing")
}

func TestAnAddressOtherThanApprovedIsNeverReady(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "azure")
	w.Plan.WantAddress = "192.0.2.7"
	w.publish("ip", "192.0.2.8").is(stalled, "address-mismatch").publish("ip", "192.0.2.7").is(ready, "")

	w.Plan.WantAddress = "192.0.2.9"
	w.after(time.Minute).change(endpoint.KindChange).is(provisioning, "")
	w.after(time.Second).note("EnsuredLoadBalancer").is(provisioning, "").untilNext().is(stalled, "address-mismatch")

	internal := func(s *endpoint.Spec, _ *endpoint.Class) { s.Exposure = endpoint.Internal }
	newWorld(t, "azure", internal).publish("ip", "192.0.2.7").is(stalled, "exposure-mismatch")
	newWorld(t, "azure", internal).publish("ip", "10.0.0.7").is(ready, "")
	newWorld(t, "azure").publish("ip", "198.18.0.7").is(ready, "")
	newWorld(t, "azure", internal).publish("ip", "198.18.0.7").is(ready, "")
	newWorld(t, "aws-alb").publish("hostname", "internal-"+albName).is(stalled, "exposure-mismatch")
	newWorld(t, "aws-nlb", internal).publish("hostname", "k8s-shop-site-1.elb.eu-west-1.amazonaws.com").is(ready, "")
	newWorld(t, "loadbalancer").publish("ip", "10.0.0.7").is(ready, "")
}

func TestNodePortsAreAddressedThroughNodes(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "nodeport", probed)
	w.Objects[0].Spec = []byte(`{"ports":[{"port":8000,"protocol":"TCP","targetPort":80,"nodePort":31000}]}`)
	w.Nodes = []string{"2001:db8::1", "192.0.2.1"}
	w.is(provisioning, "").probe(diagnose.ProbeAnswered, 0).is(ready, "")
	if got := w.result.Status.Addresses; !slices.Equal(got, []string{"192.0.2.1:31000", "[2001:db8::1]:31000"}) {
		t.Errorf("got %v", got)
	}
	if got := *w.result.Probe; got != (diagnose.ProbeTarget{Address: "192.0.2.1", Port: 31000}) {
		t.Errorf("got %+v", got)
	}
}

func TestARemedyIsOfferedOnlyWhereTheTeamMayMakeIt(t *testing.T) {
	t.Parallel()
	instance := endpoint.Options{"targetType": endpoint.Text("instance")}
	const message = "Failed build model due to TargetGroup port is empty"
	w := newWorld(t, "aws-alb", func(s *endpoint.Spec, _ *endpoint.Class) { s.Options = instance })
	w.warn("FailedBuildModel", message).is(stalled, "aws-instance-targets-need-node-port")
	if r := w.diagnosis().Remedy; r == nil || r.Spec.Options["targetType"].String() != "ip" {
		t.Errorf("got %+v", r)
	}
	w = newWorld(t, "aws-alb", func(_ *endpoint.Spec, c *endpoint.Class) { c.Locked = instance })
	if r := w.warn("FailedBuildModel", message).is(stalled, "aws-instance-targets-need-node-port").diagnosis().Remedy; r != nil {
		t.Errorf("got %+v", r)
	}
}

func TestWhoeverSetTheOptionOwnsItsFailure(t *testing.T) {
	t.Parallel()
	pool := endpoint.Options{"pool": endpoint.Text("edge")}
	for owner, edit := range map[endpoint.Owner]func(*endpoint.Spec, *endpoint.Class){
		endpoint.OwnerTeam:     func(s *endpoint.Spec, c *endpoint.Class) { s.Options, c.Open = pool, []string{"pool"} },
		endpoint.OwnerPlatform: func(_ *endpoint.Spec, c *endpoint.Class) { c.Defaults = pool },
	} {
		w := newWorld(t, "metallb", edit).warn("AllocationFailed", `unknown pool "edge"`).is(stalled, "metallb-unknown-pool")
		if got := w.diagnosis().Owner; got != owner {
			t.Errorf("got %s, want %s", got, owner)
		}
	}
}

func TestDeletionEndsOnlyWhenTheObjectsAreGone(t *testing.T) {
	t.Parallel()
	terminating := func() *world {
		w := newWorld(t, "aws-alb").publish("hostname", albName).is(ready, "").after(time.Minute).change(endpoint.KindDelete)
		w.Objects[0].DeletedAt, w.Objects[0].Finalizers = new(w.Now.Truncate(time.Second)), []string{"ingress.k8s.aws/resources"}
		return w
	}
	w := terminating().is(endpoint.Deleting, "").untilNext().is(endpoint.Deleting, "deletion-held")
	w.warn("FailedDeployModel", "failed to delete securityGroup: timed out").is(endpoint.Deleting, "aws-security-group-in-use")
	w.Objects = nil
	w.is(endpoint.Deleted, "")

	w = terminating()
	w.Objects[0].Metadata.Annotations["alb.ingress.kubernetes.io/load-balancer-attributes"] = "deletion_protection.enabled=true"
	w.after(5*time.Second).is(endpoint.Deleting, "aws-deletion-protection")

	newWorld(t, "traefik").change(endpoint.KindRelease).is(endpoint.Deleted, "")
}

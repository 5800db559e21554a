package diagnose_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/portico-portal/portico/internal/diagnose"
	"github.com/portico-portal/portico/internal/endpoint"
)

func condition(conditionType, status, reason, message string) string {
	return fmt.Sprintf(`{"type":%q,"status":%q,"reason":%q,"message":%q,"observedGeneration":1}`, conditionType, status, reason, message)
}

func (w *world) gateway(programmed string) *world {
	return w.relate("Gateway", "edge", "shared", `{"listeners":[{"name":"web","port":8080,"protocol":"HTTP"}]}`,
		`{"addresses":[{"value":"192.0.2.7"}],"conditions":[`+programmed+`]}`)
}

func (w *world) route(conditions string) *world {
	w.Objects[0].Status = []byte(`{"parents":[{"parentRef":{"name":"shared","namespace":"edge"},"conditions":[` + conditions + `]}]}`)
	return w
}

func TestRoutesFollowTheirConditions(t *testing.T) {
	t.Parallel()
	accepted, programmed := condition("Accepted", "True", "Accepted", ""), condition("Programmed", "True", "Programmed", "")

	w := newWorld(t, "gateway", probed).is(provisioning, "").untilNext().is(stalled, "gateway-missing")
	w.gateway(programmed).route(condition("Accepted", "False", "NotAllowedByListeners", "")).is(stalled, "gateway-namespace-not-allowed")
	w.route(accepted+","+condition("ResolvedRefs", "False", "BackendNotFound", "no web")).is(stalled, "gateway-backend-not-found")
	w.route(accepted).probe(diagnose.ProbeAnswered, 0).is(ready, "")
	if got, want := *w.result.Probe, (diagnose.ProbeTarget{Address: "192.0.2.7", Port: 8080, HTTP: true, Host: "shop.example.org", Path: "/"}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	w.gateway(condition("Programmed", "False", "AddressNotAssigned", "")).is(degraded, "gateway-no-address")

	w.Objects[0].Generation++
	w.gateway(programmed).after(time.Minute).change(endpoint.KindChange).is(provisioning, "").untilNext().is(stalled, "not-claimed")
}

func TestBackends(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "traefik").publish("ip", "192.0.2.7").is(ready, "").shows(endpoint.CheckBackends, endpoint.StatePassed, "2 behind web")
	w.Backends["web"] = 0
	w.is(degraded, "no-ready-backends")

	w = newWorld(t, "loadbalancer").publish("ip", "192.0.2.7")
	w.Backends["site"] = 0
	w.is(provisioning, "").untilNext().is(stalled, "no-ready-backends")

	w = newWorld(t, "traefik").publish("ip", "192.0.2.7")
	w.Backends = nil
	w.is(ready, "").shows(endpoint.CheckBackends, endpoint.StateSkipped, "cannot count")
}

func TestAnErrorOnATargetGroupBindingOutlastsTheIngressSuccess(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "aws-alb").relate("TargetGroupBinding", "shop", "k8s-shop-web", "", "")
	w.emit(w.Related[0], true, "FailedNetworkReconcile", "expected exactly one securityGroup tagged with kubernetes.io/cluster/one")
	w.after(time.Second).note("SuccessfullyReconciled").publish("hostname", albName).is(stalled, "aws-node-security-group-tags")
	w.shows(endpoint.CheckBackends, endpoint.StateFailed, "exactly one")
	w.emit(w.Related[0], false, "SuccessfullyReconciled", "").is(ready, "")
}

func TestCertificatesAreFollowedToTheirCause(t *testing.T) {
	t.Parallel()
	says := func(status, reason, message string) string {
		return `{"conditions":[` + condition("Ready", status, reason, message) + `]}`
	}
	issuing := func() *world {
		w := newWorld(t, "traefik", func(s *endpoint.Spec, _ *endpoint.Class) { s.TLS = &endpoint.TLS{Issuer: "acme"} })
		w.publish("ip", "192.0.2.7").is(provisioning, "")
		return w.relate("Certificate", "shop", "site-tls", "", says("False", "DoesNotExist", "Issuing certificate as Secret does not exist"))
	}
	issuing().is(provisioning, "").untilNext().is(stalled, "certificate-not-issued")
	issuing().relate("CertificateRequest", "shop", "site-tls-1", "", says("False", "Pending", `Referenced "ClusterIssuer" not found`)).is(stalled, "issuer-not-found")

	w := issuing().relate("Challenge", "shop", "site-tls-1-2", "", `{"state":"pending","reason":"failed to perform self check GET request: connection refused"}`)
	w.is(provisioning, "").untilNext().is(stalled, "acme-http01-unreachable")
	w.relate("Certificate", "shop", "site-tls", "", says("True", "Ready", "")).is(ready, "")
}

func TestDNSHoldsBackReadyOnlyWhenThePortalPublishes(t *testing.T) {
	t.Parallel()
	answer := func(address string) diagnose.Lookup { return diagnose.Lookup{Addresses: []string{address}} }

	w := newWorld(t, "traefik", func(_ *endpoint.Spec, c *endpoint.Class) { c.SkipDNSCheck = false }).publish("ip", "192.0.2.7")
	w.DNS = map[string]diagnose.Lookup{"shop.example.org": answer("192.0.2.99")}
	w.is(ready, "").shows(endpoint.CheckDNS, endpoint.StateSkipped, "Create an A record for shop.example.org pointing at 192.0.2.7")

	w = newWorld(t, "aws-alb", func(s *endpoint.Spec, c *endpoint.Class) { s.DNS, c.SkipDNSCheck = &endpoint.DNS{Publish: true}, false })
	w.publish("hostname", albName).is(provisioning, "").shows(endpoint.CheckDNS, endpoint.StateWaiting, "a CNAME record for shop.example.org pointing at "+albName)
	if !slices.Equal(w.result.Resolve, []string{"shop.example.org", albName}) {
		t.Errorf("resolves %v", w.result.Resolve)
	}
	w.DNS = map[string]diagnose.Lookup{"shop.example.org": {}, albName: answer("192.0.2.7")}
	w.is(provisioning, "").untilNext().is(stalled, "dns-not-published")
	w.DNS["shop.example.org"] = answer("192.0.2.7")
	w.is(ready, "")
	w.DNS["shop.example.org"] = diagnose.Lookup{Err: "timeout"}
	w.is(ready, "")
}

func TestThreeFailedProbesDegrade(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "traefik", probed).publish("ip", "192.0.2.7").is(provisioning, "")
	w.probe(diagnose.ProbeDefaultReply, 5).is(provisioning, "").untilNext().is(stalled, "route-not-served")
	w.probe(diagnose.ProbeAnswered, 0).is(ready, "")
	w.probe(diagnose.ProbeServerError, 2).is(ready, "")
	w.probe(diagnose.ProbeServerError, 3).is(degraded, "backend-error")
	w.Probe = nil // As after a restart.
	w.is(degraded, "backend-error").probe(diagnose.ProbeAnswered, 0).is(ready, "")
	w.Probe = nil
	w.is(ready, "")
}

func TestProbesThatWouldProveNothingAreSkipped(t *testing.T) {
	t.Parallel()
	for reason, edit := range map[string]func(*endpoint.Spec, *endpoint.Class){
		"UDP": func(s *endpoint.Spec, _ *endpoint.Class) {
			s.Ports[0].Protocol, s.Ports[0].ServicePort = endpoint.UDP, endpoint.PortNumber(53)
		},
		"internal": func(s *endpoint.Spec, _ *endpoint.Class) { s.Exposure = endpoint.Internal },
		"sources": func(s *endpoint.Spec, _ *endpoint.Class) {
			s.Options = endpoint.Options{"sourceRanges": endpoint.List("192.0.2.0/24")}
		},
	} {
		w := newWorld(t, "loadbalancer", probed, edit).publish("ip", "192.0.2.7").is(ready, "")
		if w.shows(endpoint.CheckReachable, endpoint.StateSkipped, reason); w.result.Probe != nil {
			t.Errorf("%s: asked for a probe", reason)
		}
	}
}

func TestTheProbeGoesWhereTheLoadBalancerListens(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		provider string
		options  endpoint.Options
		want     diagnose.ProbeTarget
	}{
		{"aws-alb", endpoint.Options{"listeners": endpoint.List("HTTP:8080", "HTTPS:8443")}, diagnose.ProbeTarget{Port: 8443, HTTP: true, TLS: true, Host: "shop.example.org", Path: "/"}},
		{"ingress-nginx", endpoint.Options{"backendProtocol": endpoint.Text("GRPCS")}, diagnose.ProbeTarget{Port: 80}},
		{"azure", nil, diagnose.ProbeTarget{Port: 8000}},
	} {
		w := newWorld(t, c.provider, probed, func(s *endpoint.Spec, _ *endpoint.Class) { s.Options = c.options })
		c.want.Address = "192.0.2.7"
		if got := *w.publish("ip", c.want.Address).is(provisioning, "").result.Probe; got != c.want {
			t.Errorf("%s: got %+v, want %+v", c.provider, got, c.want)
		}
	}
}

package importer

import (
	"maps"
	"slices"
	"strings"

	"github.com/portico-portal/portico/internal/endpoint"
	"github.com/portico-portal/portico/internal/manifest/kube"
	"github.com/portico-portal/portico/internal/provider"
)

// onGateway says how the effect of an annotation is had with the Gateway API, by a part of its name. The first match wins.
var onGateway = [][2]string{
	{"ssl-redirect", "Ask the platform team for a redirect on the Gateway's HTTP listener."},
	{"redirect", "Add a route with a redirect to the spec."},
	{"app-root", "Add an exact route for / with a redirect to the spec."},
	{"canary", "Give the main endpoint's route weighted backends or a header match."},
	{"rewrite", "It takes a URLRewrite filter, which a spec does not have. Serve the path as it is, or write the HTTPRoute yourself."},
	{"snippet", "The Gateway API has no raw configuration. Move the logic into the workload."},
	{"backend-protocol", "Set appProtocol on the Service's port, or use a BackendTLSPolicy. For gRPC, give the routes a grpc match."},
	{"source-range", "Without it everyone who reaches the Gateway reaches the endpoint. Ask the platform team for an internal Gateway or a policy."},
	{"auth", "Without it requests are no longer authenticated. Ask the platform team for the Gateway's own policy first."},
	{"", "Ask the platform team whether the Gateway's implementation has a policy for it, or do without."},
}

// retarget reduces an Ingress's spec to what a gateway class takes, and reports the rest by its annotation.
func retarget(p provider.Provider, main endpoint.Object, parsed provider.Parsed) provider.Parsed {
	lost := slices.DeleteFunc(slices.Sorted(maps.Keys(main.Metadata.Annotations)), func(key string) bool {
		_, addon := provider.FindKey(provider.AddonKeys(), key)
		return addon || key == kube.ClassAnnotation || !provider.Knows(p, key)
	})
	findings := slices.DeleteFunc(parsed.Findings, func(f endpoint.Finding) bool {
		return slices.ContainsFunc(lost, func(key string) bool { return f.Field == kube.AnnotationPath(key) })
	})
	for _, key := range lost {
		i := slices.IndexFunc(onGateway, func(row [2]string) bool { return strings.Contains(key, row[0]) })
		findings.Add(notCarried(kube.AnnotationPath(key), "The annotation %s has no equivalent on a gateway class.", key).WithFix("%s", onGateway[i][1]))
	}
	if parsed.Spec.TLS != nil {
		findings.Add(notCarried("spec.tls", "The Ingress's certificate has no equivalent on a route: the Gateway's listener terminates TLS.").
			WithFix("Check with the platform team that a listener has a certificate for %s.", provider.Join(parsed.Spec.Hosts, "and")))
	}
	parsed.Spec.Options, parsed.Spec.TLS = nil, nil
	return provider.Parsed{Spec: parsed.Spec, Findings: findings}
}

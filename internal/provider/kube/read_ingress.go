package kube

import (
	"fmt"
	"slices"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"

	"github.com/portico-portal/portico/internal/endpoint"
	"github.com/portico-portal/portico/internal/provider"
)

// PathStyle is how a controller reads an ImplementationSpecific path.
type PathStyle int

// The styles.
const (
	// PrefixPaths are matched as prefixes.
	PrefixPaths PathStyle = iota
	// GlobPaths are matched exactly, unless they end in /*.
	GlobPaths
)

// ReadIngress reads an Ingress's class, rules, default backend and certificate.
func (r *Reader) ReadIngress(style PathStyle) {
	spec := Decode[networkingv1.IngressSpec](r, r.object)
	r.Class.IngressClass = IngressClassOf(r.object)
	r.Take(provider.KeyIngressClass)

	var table RouteTable
	var anyHost []endpoint.Route
	for i, rule := range spec.Rules {
		for j, path := range Deref(rule.HTTP).Paths {
			route, ok := r.readPath(fmt.Sprintf("spec.rules[%d].http.paths[%d]", i, j), path, style)
			if ok && rule.Host == "" {
				anyHost = append(anyHost, route)
			} else if ok {
				table.Add(rule.Host, route)
			}
		}
		if rule.HTTP == nil && rule.Host != "" && spec.DefaultBackend != nil {
			table.Add(rule.Host)
		}
	}
	field := "spec.rules"
	if spec.DefaultBackend != nil {
		if route, ok := r.readBackend("spec.defaultBackend", *spec.DefaultBackend); ok {
			route.Path, field = "/", "spec.defaultBackend"
			anyHost = append(anyHost, route)
		}
	}
	if len(table.hosts) == 0 {
		table.Add("")
	} else if len(anyHost) > 0 {
		r.NotCarried(field, "Requests for other hosts are answered too. The spec keeps those routes for its own hosts only.")
	}
	for _, host := range table.hosts {
		table.Add(host, anyHost...)
	}
	r.Spec.Hosts, r.Spec.Routes = table.Merge()
	r.readTLS(spec.TLS)
}

func (r *Reader) readPath(field string, path networkingv1.HTTPIngressPath, style PathStyle) (endpoint.Route, bool) {
	route, ok := r.readBackend(field+".backend", path.Backend)
	stem, glob := strings.CutSuffix(path.Path, "/*")
	if route.Path = stem; stem == "" {
		route.Path = "/"
	}
	switch pathType := Deref(path.PathType); {
	case pathType != networkingv1.PathTypePrefix && pathType != networkingv1.PathTypeExact:
		if style == GlobPaths && !glob && path.Path != "" {
			route.PathType = endpoint.PathExact
		}
	case strings.ContainsAny(path.Path, "*?"):
		r.Findings.Add(endpoint.Errorf("wildcard-path", field+".path", "The path %s has a wildcard, which a %s path cannot have.", path.Path, pathType).
			WithFix("Drop the wildcard, since a Prefix covers everything beneath it, or use pathType ImplementationSpecific."))
	case pathType == networkingv1.PathTypeExact:
		route.PathType = endpoint.PathExact
	}
	if err := endpoint.CheckPath(route.Path); err != nil {
		r.NotCarried(field+".path", "The path %q is left out, because %v.", path.Path, err)
		return route, false
	}
	return route, ok
}

func (r *Reader) readBackend(field string, backend networkingv1.IngressBackend) (endpoint.Route, bool) {
	switch s := backend.Service; {
	case s == nil:
		r.NotCarried(field, "The backend is not a Service.")
	case s.Port.Name == "use-annotation":
		r.NotCarried(field, "The backend is the action %s, which an annotation defines.", s.Name)
	default:
		return endpoint.Route{Service: s.Name, Port: endpoint.PortRef{Number: s.Port.Number, Name: s.Port.Name}}, true
	}
	return endpoint.Route{}, false
}

func (r *Reader) readTLS(entries []networkingv1.IngressTLS) {
	var tls endpoint.TLS
	var covered []string
	for i, entry := range entries {
		switch field := fmt.Sprintf("spec.tls[%d]", i); {
		case !r.p.Traits(r.Class).TLS:
			r.Findings.Add(endpoint.Infof(provider.CodeNotCarried, field, "spec.tls is left out, because this controller never reads a Secret.").
				WithFix("Name the certificate in the options."))
		case entry.SecretName == "":
			r.NotCarried(field, "TLS with the controller's default certificate needs a Secret in a spec.")
		case tls.Secret != "" && tls.Secret != entry.SecretName:
			r.NotCarried(field, "A spec has one certificate, so the Secret %s is left out.", entry.SecretName)
		default:
			tls.Secret, covered = entry.SecretName, append(covered, entry.Hosts...)
		}
	}
	if tls.Secret == "" {
		return
	}
	for _, host := range r.Spec.Hosts {
		if len(covered) > 0 && !slices.ContainsFunc(covered, func(name string) bool { return endpoint.HostCovers(name, host) }) {
			r.NotCarried("spec.tls", "The Secret %s is not used for %s, but a spec's certificate serves all of its hosts.", tls.Secret, host)
		}
	}
	if name, ok := r.Take(provider.KeyClusterIssuer); ok {
		tls.Issuer = name
	} else if name, ok := r.Take(provider.KeyIssuer); ok {
		tls.Issuer, tls.IssuerKind = name, "Issuer"
	}
	if tls.Issuer != "" && tls.Secret == r.Spec.Name+"-tls" {
		tls.Secret = ""
	}
	r.Spec.TLS = &tls
}

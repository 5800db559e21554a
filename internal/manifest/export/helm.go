package export

import (
	"fmt"
	"slices"
	"strings"

	"github.com/portico-portal/portico/internal/endpoint"
	"github.com/portico-portal/portico/internal/manifest/chart"
)

// helmValues writes the values that give a chart's own Service the endpoint's settings.
func helmValues(spec endpoint.Spec, objects []endpoint.Object, name string) ([]byte, error) {
	if len(objects) == 0 || objects[0].Kind != "Service" {
		return nil, endpoint.ErrInvalid.Errorf("Chart values describe the Service in front of an ingress controller, and %s has routes, not ports. "+
			"Export it as yaml, terraform or pulumi.", spec.Name)
	}
	service := objectTree(objects[0])
	var header string
	if name == "" {
		if name = guessChart(spec, service); name == "" {
			name = chart.IngressNginx
			header = "# The endpoint's backend does not say which chart it comes from. For another one, name it with --chart.\n"
		}
	}
	c, err := chart.Named(name)
	if err != nil {
		return nil, endpoint.ErrInvalid.Errorf("There are no values for the chart %q. Use one of %s.", name, strings.Join(chart.Names(), ", "))
	}
	var values node
	switch s := splitService(service); c.Name {
	case chart.Traefik:
		values = s.traefik(c)
	case chart.BitnamiNginx:
		values, err = s.bitnami()
	default:
		values, err = s.ingressNginx()
	}
	if err != nil {
		return nil, err
	}
	return fmt.Appendf(nil, "# Values for the %s chart.\n%s%s", c.Name, header, encodeYAML(values)), nil
}

// guessChart looks for a chart's name in the pods' labels and the backends' names.
func guessChart(spec endpoint.Spec, service node) string {
	selector := service.get("spec", "selector")
	if selector.get("app.kubernetes.io/name").scalar == "nginx" {
		return chart.BitnamiNginx
	}
	names := spec.Services()
	for _, f := range selector.fields {
		names = append(names, f.value.scalar)
	}
	for _, known := range []string{chart.IngressNginx, chart.Traefik} {
		if slices.ContainsFunc(names, func(name string) bool { return strings.Contains(name, known) }) {
			return known
		}
	}
	return ""
}

// chartService is a Service in the parts that charts take: each has a place for one HTTP and one HTTPS port.
type chartService struct {
	annotations, settings node
	http, https           node
	others                []node
}

func splitService(service node) chartService {
	s := chartService{settings: service.get("spec").without("selector", "ports")}
	for _, f := range service.get("metadata", "annotations").fields {
		// All three charts run annotations through tpl.
		s.annotations.set(node{kind: text, scalar: strings.ReplaceAll(f.value.scalar, "{{", "{{`{{`}}")}, f.key)
	}
	is := func(port node, names ...string) bool {
		return port.get("protocol").scalar != string(endpoint.UDP) &&
			(slices.Contains(names, port.get("port").scalar) || slices.Contains(names, port.get("targetPort").scalar))
	}
	for _, port := range service.get("spec", "ports").items {
		switch {
		case s.https.isZero() && is(port, "443", "8443", "https", "websecure"):
			s.https = port
		case s.http.isZero() && is(port, "80", "8000", "8080", "http", "web"):
			s.http = port
		default:
			s.others = append(s.others, port)
		}
	}
	return s
}

// setPort writes a port into the values of one of the nginx charts.
func setPort(values *node, port node, name, targetKey string) {
	values.set(port.get("port"), "ports", name)
	values.set(port.get("targetPort"), targetKey, name)
	values.set(port.get("nodePort"), "nodePorts", name)
}

func (s chartService) ingressNginx() (node, error) {
	if len(s.others) > 0 {
		port := s.others[0]
		return node{}, endpoint.ErrInvalid.Errorf("The ingress-nginx chart's Service has one HTTP and one HTTPS port, and %s port %s is neither. "+
			"Export the endpoint as yaml, terraform or pulumi.", port.get("protocol").scalar, port.get("port").scalar)
	}
	service := s.settings
	service.set(s.annotations, "annotations")
	// With appProtocol, Azure probes / over HTTP, gets nginx's 404, and takes every node out.
	service.set(treeOf(false), "appProtocol")
	service.set(treeOf(!s.http.isZero()), "enableHttp")
	service.set(treeOf(!s.https.isZero()), "enableHttps")
	setPort(&service, s.http, "http", "targetPorts")
	setPort(&service, s.https, "https", "targetPorts")
	var values node
	values.set(service, "controller", "service")
	return values, nil
}

func (s chartService) bitnami() (node, error) {
	if s.http.isZero() {
		return node{}, endpoint.ErrInvalid.Errorf("The Bitnami nginx chart's Service always has an HTTP port, which this endpoint does not open. " +
			"Export it as yaml, terraform or pulumi.")
	}
	service := s.settings
	service.set(s.annotations, "annotations")
	setPort(&service, s.http, "http", "targetPort")
	setPort(&service, s.https, "https", "targetPort")
	if len(s.others) > 0 {
		service.set(node{kind: list, items: s.others}, "extraPorts")
	}
	var values node
	values.set(service, "service")
	if s.https.isZero() {
		values.set(treeOf(""), "containerPorts", "https")
	}
	return values, nil
}

func (s chartService) traefik(c chart.Chart) node {
	var values node
	values.set(s.annotations, "service", "annotations")
	settings := s.settings
	if c.Major != 0 && c.Major < chart.TraefikSpecOnly {
		values.set(settings.get("type"), "service", "type")
		settings = settings.without("type")
	}
	if len(settings.fields) > 0 {
		values.set(settings, "service", "spec")
	}
	expose := func(name string, port node) {
		values.set(treeOf(!port.isZero()), "ports", name, "expose", "default")
		values.set(port.get("port"), "ports", name, "exposedPort")
		for _, key := range []string{"targetPort", "nodePort", "protocol"} {
			values.set(port.get(key), "ports", name, key)
		}
	}
	expose("web", s.http)
	expose("websecure", s.https)
	for _, port := range s.others {
		// An entry point is named as the pods' port is, and listens on its number where that is known.
		name, listen := port.get("name").scalar, port.get("targetPort")
		if listen.kind == text {
			name, listen = listen.scalar, port.get("port")
		}
		if !values.get("ports", name).isZero() {
			name += "-" + port.get("port").scalar
		}
		values.set(listen, "ports", name, "port")
		expose(name, port)
	}
	return values
}

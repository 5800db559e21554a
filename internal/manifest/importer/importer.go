// Package importer turns existing objects into specs, and lists whatever a spec does not carry. It does no I/O.
package importer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/portico-portal/portico/internal/endpoint"
	"github.com/portico-portal/portico/internal/manifest"
	"github.com/portico-portal/portico/internal/manifest/kube"
	"github.com/portico-portal/portico/internal/manifest/source"
	"github.com/portico-portal/portico/internal/provider"
	"github.com/portico-portal/portico/internal/provider/registry"
)

// The codes of an import's own findings, beside provider.CodeNotCarried.
const (
	CodeIncomplete   = "incomplete-spec"
	CodeExposureKept = "exposure-kept"
	CodeLeftAlone    = "left-alone"
	CodeNothing      = "nothing-to-import"
)

// Options give what objects do not say.
type Options struct {
	Team, Cluster string
	// Class defaults to an Ingress's own class.
	Class string
	// Namespace is for objects that have none.
	Namespace string
	// Provider settles objects that select no controller themselves.
	Provider string
	// Chart is the chart whose values the files are.
	Chart string
	// Exposure is for objects that do not tell theirs. It never overrides one that does.
	Exposure endpoint.Exposure
	// RetargetGateway makes the specs of Ingresses fit a gateway class.
	RetargetGateway bool
}

// Result is the specs of some files, and all that they do not carry.
type Result struct {
	Specs    []endpoint.Spec   `json:"specs"`
	Findings endpoint.Findings `json:"findings"`
}

// Files makes a spec of each Ingress, route, and LoadBalancer or NodePort Service. An error means unreadable input.
func Files(files []manifest.File, options Options) (Result, error) {
	if err := source.CheckProvider(options.Provider); err != nil {
		return Result{}, err
	}
	set, err := source.Read(files, source.Options{Chart: options.Chart})
	if err != nil {
		return Result{}, err
	}
	result := Result{Specs: []endpoint.Spec{}, Findings: endpoint.Findings{}}
	for _, f := range set.Findings {
		result.Findings.Add(asConverted(f))
	}
	for _, doc := range set.Specs {
		result.Specs = append(result.Specs, doc.Spec.Normalize())
	}
	index := kube.NewIndex(set.Objects)
	serving := map[*manifest.Node]bool{} // The objects that are part of another's endpoint.
	for _, o := range set.Objects {
		for _, other := range source.Beside(index, o) {
			serving[other.Node] = other.ServiceType() != "LoadBalancer"
		}
	}
	for _, o := range set.Objects {
		if serving[o.Node] && o.Known() != "" && o.Type() != kube.Service { // A further part of a route.
			continue
		}
		spec, findings, ok := options.read(o, source.Beside(index, o), serving[o.Node])
		if ok {
			result.Specs = append(result.Specs, spec)
		}
		for _, f := range findings {
			result.Findings.Add(o.Locate(f))
		}
	}
	if len(result.Specs) == 0 {
		result.Findings.Add(endpoint.Errorf(CodeNothing, "", "The input has no Ingress, route, or Service of type LoadBalancer or NodePort.").
			WithFix("Give the files that expose the workload. For a chart's values, name the chart."))
	}
	return result, nil
}

// asConverted restates a fault in how a file was written, which a spec does not inherit.
func asConverted(f endpoint.Finding) endpoint.Finding {
	switch {
	case f.Code == kube.CodeRemovedAPI, f.Code == kube.CodeBetaFields, f.Code == kube.CodeAPIVersion, f.Code == kube.CodeUnquoted:
		f.Severity = endpoint.SeverityInfo
	case f.Severity == endpoint.SeverityError:
		f.Severity = endpoint.SeverityWarning
	}
	return f
}

func (options Options) read(o kube.Object, beside []kube.Object, isBackend bool) (endpoint.Spec, endpoint.Findings, bool) {
	main := o.Endpoint()
	_, claimed := registry.Detect(main, options.hint())
	switch {
	case o.Fragment:
		return endpoint.Spec{}, endpoint.Findings{notCarried("", "The chart's %s is not known in full from these values, so it has no spec.", o.Type()).
			WithFix("Import the output of helm template.")}, false
	case isBackend || !claimed || o.Known() == "":
		findings := endpoint.Findings{endpoint.Infof(CodeLeftAlone, "", "%s does not become an endpoint.", o.Title()).WithFix("Keep deploying it as you do today.")}
		return endpoint.Spec{}, append(findings, unknowns(o.Spec("type"), "spec.type")...), false
	}
	spec, findings := Object(main, source.Endpoints(beside), options)
	if source.ExposureUnknown(o) { // The controller's default is not what the object asks for.
		spec.Exposure = options.Exposure
		findings = slices.DeleteFunc(findings, func(f endpoint.Finding) bool { return f.Code == CodeExposureKept })
	}
	for _, part := range []string{"name", "namespace", "annotations"} {
		findings.Add(unknowns(o.Get("metadata", part), "metadata."+part)...)
	}
	findings.Add(unknowns(o.Spec(), "spec")...)
	return spec, append(findings, incomplete(spec)...), true
}

// hint takes a class with a provider's usual name as a hint at that provider.
func (options Options) hint() string {
	for _, name := range []string{options.Provider, options.Class, "aws-" + options.Class, strings.TrimSuffix(options.Class, "-lb")} {
		if _, ok := registry.Get(name); ok {
			return name
		}
	}
	return ""
}

// Object makes the spec of one object. Beside it come its backend Services and a route's further parts, if known.
// The findings' fields are paths in the object. The spec may still lack what Options did not give.
func Object(main endpoint.Object, beside []endpoint.Object, options Options) (endpoint.Spec, endpoint.Findings) {
	p, ok := registry.Detect(main, options.hint())
	if !ok {
		return endpoint.Spec{}, endpoint.Findings{endpoint.Errorf(CodeNothing, "", "%s %s exposes nothing outside the cluster.", main.Kind, main.Metadata.Name).
			WithFix("Choose an Ingress, a route, or a Service of type LoadBalancer or NodePort.")}
	}
	parsed := p.Parse(main, beside)
	if options.RetargetGateway && main.Kind == kube.Ingress {
		parsed = retarget(p, main, parsed)
		options.Class = cmp.Or(options.Class, "gateway")
	}
	if meant, ok := registry.Get(Options{Class: options.Class}.hint()); ok && meant != p && meant.Traits(endpoint.Class{}).Layer != p.Traits(parsed.Class).Layer {
		options.Class = "" // One class was given for all files, and this object is of another sort.
	}
	spec, findings := parsed.Spec, parsed.Findings
	spec.Team, spec.Cluster, spec.Class = options.Team, options.Cluster, cmp.Or(options.Class, parsed.Class.IngressClass)
	spec.Namespace, spec.Exposure = cmp.Or(spec.Namespace, options.Namespace), cmp.Or(spec.Exposure, options.Exposure)
	spec = spec.Normalize()
	if options.Exposure != "" && !strings.EqualFold(string(options.Exposure), string(spec.Exposure)) {
		findings.Add(endpoint.Warnf(CodeExposureKept, "", "%s %s is %s, and its spec keeps that rather than %s.", main.Kind, spec.Name, spec.Exposure, options.Exposure).
			WithFix("Edit the spec if it should change. That replaces the load balancer."))
	}
	return spec, append(findings, leftToClass(parsed.Class, spec.Class)...)
}

// leftToClass names what selected the controller, since a spec leaves that to its class.
func leftToClass(implied endpoint.Class, class string) endpoint.Findings {
	var field, value string
	switch {
	case implied.Gateway != nil:
		field, value = "spec.parentRefs", "Gateway "+strings.TrimPrefix(implied.Gateway.Namespace+"/"+implied.Gateway.Name, "/")
	case implied.LoadBalancerClass != "":
		field, value = "spec.loadBalancerClass", "load-balancer class "+implied.LoadBalancerClass
	case implied.IngressClass != "" && implied.IngressClass != class:
		field, value = "spec.ingressClassName", "IngressClass "+implied.IngressClass
	default:
		return nil
	}
	return endpoint.Findings{endpoint.Infof(provider.CodeNotCarried, field, "The object uses the %s. For an endpoint, its class decides that.", value).
		WithFix("Choose a class that uses the same.")}
}

func notCarried(field, format string, args ...any) endpoint.Finding {
	return endpoint.Warnf(provider.CodeNotCarried, field, format, args...)
}

// unknowns reports every value that could not be worked out.
func unknowns(n *manifest.Node, path string) endpoint.Findings {
	var findings endpoint.Findings
	if n.Is(manifest.Unknown) {
		findings.Add(notCarried(path, "The value of %s is not known from these files, so the spec lacks it.", path).
			WithFix("Add it to the spec, or import the object from the cluster or from a plan."))
	}
	for i, item := range n.Elements() {
		findings.Add(unknowns(item, manifest.Index(path, i))...)
	}
	for _, f := range n.Entries() {
		findings.Add(unknowns(f.Value, manifest.Join(path, f.Key))...)
	}
	return findings
}

// incomplete says what must be filled in or corrected before the spec can be applied.
func incomplete(spec endpoint.Spec) endpoint.Findings {
	var findings endpoint.Findings
	var missing []string
	for _, f := range spec.Validate() {
		if f.Code == "required" && slices.Contains([]string{"team", "cluster", "namespace", "class", "exposure"}, f.Field) {
			missing = append(missing, f.Field)
		} else {
			findings.Add(endpoint.Warnf(CodeIncomplete, "", "In the spec %s, %s: %s", spec.Name, f.Field, f.Message).WithFix("%s", f.Fix))
		}
	}
	if len(missing) > 0 {
		findings.Add(endpoint.Warnf(CodeIncomplete, "", "The spec %s still needs its %s, which the object does not tell.", spec.Name, provider.Join(missing, "and")).
			WithFix("Fill that in, or import again with --%s.", strings.Join(missing, " --")))
	}
	return findings
}

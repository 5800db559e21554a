// Package provider holds what Portico knows about load-balancer controllers: one folder each, behind one
// interface, and the steps that they all share. It does no I/O.
package provider

import (
	"time"

	"github.com/portico-portal/portico/internal/endpoint"
)

// Provider is the knowledge of one controller.
type Provider interface {
	// Info describes the provider as a whole.
	Info() Info
	// Traits says what a class of this provider can do and how its controller behaves.
	Traits(class endpoint.Class) Traits
	// Options is the option table, for all dialects.
	Options() []Option
	// Keys lists the controller's annotations that the option table does not render.
	Keys() []Key
	// Failures lists the controller's known failures. The first match wins.
	Failures() []Failure
	// Discover returns the classes that a cluster with these facts has.
	Discover(facts endpoint.Facts) []endpoint.Class
	// Check finds what the controller or its cloud would refuse, ignore or do unexpectedly.
	Check(in Input) endpoint.Findings
	// Render makes the objects, summary and claims of an input that has passed Check.
	Render(in Input) endpoint.Plan
	// Parse reads an object that the controller would claim, with the objects that came beside it, back into a spec.
	Parse(main endpoint.Object, beside []endpoint.Object) Parsed
}

// Info describes a provider.
type Info struct {
	Name  string
	Title string
	// Dialects are the values of a class's dialect. The first is the default.
	Dialects []string
	// Note is shown with every class of the provider.
	Note string
	// Tested says against what the provider was tested: the real controller, its model builder, or a simulation.
	Tested string
}

// Layer says whether a class takes routes or ports.
type Layer string

// The layers.
const (
	LayerHTTP Layer = "http"
	Layer4    Layer = "layer4"
)

// Traits is what a class can do and how its controller behaves.
type Traits struct {
	Layer Layer
	// Dedicated is set when each endpoint gets a load balancer of its own.
	Dedicated bool
	// RendersExposure is false where the platform team has to declare the exposure.
	RendersExposure bool
	// GRPC, UDP, TLS (from a Secret or cert-manager) and DNS (through external-dns) say what a spec may ask for.
	GRPC, UDP, TLS, DNS bool
	// RichRoutes allows weighted backends, header matches, redirects and gRPC matches.
	RichRoutes bool

	// Silent is set when the controller writes no event, finalizer or condition on picking an object up.
	Silent bool
	// ClaimWithin and AddressWithin are the deadlines, from the apply, after which silence is a failure.
	ClaimWithin, AddressWithin time.Duration
	// ReadyWithin is the deadline for the remaining checks, and Usual the typical time to Ready.
	ReadyWithin, Usual time.Duration
}

// Input is a spec with everything that checking and rendering it needs.
type Input struct {
	// Spec is normalized and has passed Validate.
	Spec  endpoint.Spec
	Class endpoint.Class
	// Options are those in effect, with their table's types. Build fills them in.
	Options endpoint.Options
	// Facts and Around are nil when the cluster was not read. Checks that need them are then left out.
	Facts  *endpoint.Facts
	Around *endpoint.Surroundings
	// Previous is the plan that this one follows, so that a setting which the controller would keep
	// can be switched off explicitly. Rendering a plan's own spec with it as Previous gives the same objects.
	Previous *endpoint.Plan
}

// Parsed is an object read back into a spec.
type Parsed struct {
	// Spec has no team, cluster or class. Its exposure is empty where the object does not tell.
	Spec endpoint.Spec
	// Class is what the object implies: provider, dialect, IngressClass, load-balancer class, Gateway.
	Class endpoint.Class
	// Findings holds malformed values, and one CodeNotCarried for each thing that the spec cannot express.
	// Field is the path in the object, as in spec.ports[0].nodePort or metadata.annotations[KEY].
	Findings endpoint.Findings
}

// CodeNotCarried marks a part of an object that a spec cannot express.
const CodeNotCarried = "not-carried"

// Key is an annotation that a controller knows and the option table does not render.
type Key struct {
	// Name may hold * for a variable part.
	Name string
	// Kinds are the object kinds on which the controller reads it.
	Kinds []string
	// ReplacedBy is set on a deprecated key, and says what to write today.
	ReplacedBy string
	// Ignored says why the key does nothing with this controller, though people write it.
	Ignored string
	// Written is set when the controller writes the key itself, so that it is not drift.
	Written bool
}

package provider

import "github.com/portico-portal/portico/internal/endpoint"

// OptionType is the type of an option's value.
type OptionType string

// The types.
const (
	TypeText  OptionType = "text"
	TypeEnum  OptionType = "enum"
	TypeInt   OptionType = "int"
	TypeBool  OptionType = "bool"
	TypeList  OptionType = "list"
	TypePairs OptionType = "pairs"
)

// Access says who may set an option.
type Access int

// The levels.
const (
	// Anyone may set the option.
	Anyone Access = iota
	// Resource options name a cloud resource. They are the platform's, unless the class lists choices or opens them.
	Resource
	// PlatformOnly options come from the class alone.
	PlatformOnly
)

// Option is one row of an option table. The form, the API schema, validation, lint, import and the
// reference page all follow from it.
type Option struct {
	// Name is the camelCase key in a spec's options.
	Name  string
	Label string
	Help  string
	Type  OptionType
	// Values are an enum's, or those allowed in a list.
	Values []string
	// Min and Max bound an int.
	Min, Max int
	Unit     string
	// Example is a valid value, written as Value.String does.
	Example string
	// Default is rendered when neither spec nor class gives a value. Unset leaves it to the controller.
	Default endpoint.Value
	// Annotation is the key that carries the option, if one does.
	Annotation string
	// Common options come first in the form; the rest are folded.
	Common bool
	Access Access
	// Dialects that honour the option. Empty means all.
	Dialects []string
	// Replaces is set when a change replaces the load balancer or its address.
	Replaces bool
}

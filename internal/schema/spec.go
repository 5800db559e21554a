package schema

import (
	"encoding/json"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"github.com/portico-portal/portico/internal/endpoint"
)

// Spec returns the JSON Schema of a spec file's documents, with every provider's options.
func Spec() ([]byte, error) {
	const prefix = "#/$defs/"
	r := NewRegistry(prefix, huma.DefaultSchemaNamer)
	spec := r.Schema(reflect.TypeFor[endpoint.Spec](), false, "")
	Finish(r, prefix)
	spec.Properties["$schema"] = &huma.Schema{Type: huma.TypeString, Description: "Where editors find this schema."}
	data, err := json.MarshalIndent(struct {
		Schema string                  `json:"$schema"`
		Title  string                  `json:"title"`
		Ref    string                  `json:"$ref"`
		Defs   map[string]*huma.Schema `json:"$defs"`
	}{"https://json-schema.org/draft/2020-12/schema", "Portico endpoint spec", prefix + "Spec", r.Map()}, "", "  ")
	return append(data, '\n'), err
}

package export_test

import (
	"fmt"
	"testing"

	"github.com/portico-portal/portico/internal/endpoint"
	"github.com/portico-portal/portico/internal/provider/providertest"
	"github.com/portico-portal/portico/internal/provider/registry"
)

type sample struct {
	spec endpoint.Spec
	plan endpoint.Plan
}

// samples returns a few endpoints of every provider and dialect, which can all exist in one namespace.
func samples(t *testing.T) []sample {
	t.Helper()
	var all []sample
	nodePort := int32(30000) // The cluster picks its own from the top of the range first.
	for _, p := range registry.All() {
		for _, dialect := range providertest.Dialects(p) {
			for seed := range 3 {
				in := providertest.Input(p, dialect).Example(1000 * (seed + len(all)))
				in.Spec.Name, in.Spec.Reason = fmt.Sprintf("sample-%d", len(all)), awkward
				in.Class.Annotations = map[string]string{"example.org/note": awkward}
				for i := range in.Spec.Ports {
					if port := &in.Spec.Ports[i]; port.NodePort != 0 {
						nodePort++
						port.NodePort = nodePort
					}
				}
				all = append(all, sample{in.Spec, providertest.Build(t, p, in)})
			}
		}
	}
	return all
}

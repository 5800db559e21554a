// Package export writes an endpoint in the forms that its owners would otherwise keep by hand: a spec file,
// Kubernetes YAML, Terraform, Pulumi and chart values. Equal input gives equal bytes.
package export

import (
	"strings"

	"github.com/portico-portal/portico/internal/endpoint"
)

// The formats.
const (
	FormatSpec       = "spec"
	FormatYAML       = "yaml"
	FormatTerraform  = "terraform"
	FormatPulumi     = "pulumi"
	FormatHelmValues = "helm-values"
)

// Formats lists what Write accepts.
func Formats() []string {
	return []string{FormatSpec, FormatYAML, FormatTerraform, FormatPulumi, FormatHelmValues}
}

// Write exports an endpoint. The chart is for helm-values, and may be empty. An error is an *endpoint.Error that
// says why this endpoint cannot be written in that format.
func Write(format string, spec endpoint.Spec, objects []endpoint.Object, chart string) ([]byte, error) {
	switch format {
	case FormatSpec:
		return []byte(SpecYAML(spec)), nil
	case FormatYAML:
		return []byte(YAML(objects)), nil
	case FormatTerraform:
		return terraform(objects), nil
	case FormatPulumi:
		return pulumi(objects), nil
	case FormatHelmValues:
		return helmValues(spec, objects, chart)
	default:
		return nil, endpoint.ErrInvalid.Errorf("There is no export format %q. Use one of %s.", format, strings.Join(Formats(), ", "))
	}
}

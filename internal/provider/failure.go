package provider

import "github.com/portico-portal/portico/internal/endpoint"

// Failure is one known failure: how to recognise it, and what to do.
type Failure struct {
	Code  string
	Cause string
	Fix   string
	Owner endpoint.Owner
}

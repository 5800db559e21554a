package loadbalancer

import "github.com/portico-portal/portico/internal/provider"

var failures []provider.Failure

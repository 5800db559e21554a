package nodeport

import (
	"github.com/portico-portal/portico/internal/endpoint"
	"github.com/portico-portal/portico/internal/provider"
)

var failures = []provider.Failure{
	{
		Code: "node-port-taken", Owner: endpoint.OwnerTeam,
		Match: []string{"provided port is already allocated"},
		Cause: "Another Service has already been allocated that nodePort. Node ports are unique across the cluster.",
		Fix:   "Leave nodePort unset so that the cluster picks a free one, or choose another.",
	},
	{
		Code: "node-port-range", Owner: endpoint.OwnerTeam,
		Match: []string{"provided port is not in the valid range"},
		Cause: "The nodePort is outside the cluster's range, which is 30000-32767 by default.",
		Fix:   "Leave nodePort unset, or choose one in the range.",
	},
	{
		Code: "node-ports-exhausted", Owner: endpoint.OwnerPlatform,
		Match: []string{"failed to allocate a nodePort: range is full"},
		Cause: "Every node port of the cluster is allocated.",
		Fix:   "Delete unused NodePort and LoadBalancer Services, or widen --service-node-port-range.",
	},
}

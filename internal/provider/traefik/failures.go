package traefik

import (
	"github.com/portico-portal/portico/internal/endpoint"
	"github.com/portico-portal/portico/internal/provider"
)

var failureContext = []string{"traefik", "providerName", "Cannot create service", "Skipping service", "Error configuring TLS"}

var failures = []provider.Failure{
	{
		Code: "traefik-backend-missing", Owner: endpoint.OwnerTeam, Check: endpoint.CheckBackends,
		Match:   []string{"service not found", "service port not found"},
		Context: failureContext,
		Cause:   "The backend Service, or the port that the route names on it, does not exist in the namespace. Traefik drops the route and answers 404.",
		Fix:     "Create the Service, or correct its name and port in the route.",
	},
	{
		Code: "traefik-no-endpoints", Owner: endpoint.OwnerTeam, Check: endpoint.CheckBackends,
		Match:   []string{"no endpoints found", "endpoints not found", "subset not found", "no available server"},
		Context: failureContext,
		Cause:   "The backend Service has no ready pods (endpoints).",
		Fix:     "Check that the Service's selector matches running pods, and that they pass their readiness probes.",
	},
	{
		Code: "traefik-secret-missing", Owner: endpoint.OwnerTeam, Check: endpoint.CheckCertificate,
		Match:   []string{"secret … does not exist"},
		Context: failureContext,
		Cause:   "The TLS Secret does not exist in the Ingress's namespace, so Traefik serves its default certificate.",
		Fix:     "Create the Secret there, correct its name, or have an issuer fill it.",
	},
	{
		Code: "traefik-external-name", Owner: endpoint.OwnerTeam, Check: endpoint.CheckBackends,
		Match: []string{"externalName services not allowed"},
		Cause: "The backend is an ExternalName Service, which Traefik refuses by default.",
		Fix:   "Route to a Service that has pods, or ask the platform team to set allowExternalNameServices.",
	},
	{
		Code: "traefik-middleware-missing", Owner: endpoint.OwnerTeam,
		Match: []string{"middleware … does not exist"},
		Cause: "The router names a middleware that Traefik does not have, so the router is disabled.",
		Fix:   "Write it as NAMESPACE-NAME@kubernetescrd in router.middlewares, and create the Middleware.",
	},
}

package ingressnginx

import (
	"github.com/portico-portal/portico/internal/endpoint"
	"github.com/portico-portal/portico/internal/provider"
)

var failureContext = []string{"nginx"}

var failures = []provider.Failure{
	{
		Code: "nginx-duplicate-route", Owner: endpoint.OwnerTeam,
		Match: []string{"is already defined in ingress"},
		Cause: "Another Ingress already defines the same host and path, and ingress-nginx refuses a duplicate.",
		Fix:   "Change the host or the path, or delete the other Ingress. Different paths on one host are merged.",
	},
	{
		Code: "nginx-path-type", Owner: endpoint.OwnerTeam,
		Match: []string{"cannot be used with pathType"},
		Cause: "With strict path validation, a Prefix or Exact path may hold only letters, digits, /, - and _. A dot is allowed from 1.12.6 and 1.13.2.",
		Fix: "Simplify the path, or use pathType ImplementationSpecific for a regular expression. For cert-manager's solver path, " +
			"upgrade the controller.",
	},
	{
		Code: "nginx-snippet-disabled", Owner: endpoint.OwnerTeam,
		Match: []string{"Snippet directives are disabled", "-snippet annotation cannot be used"},
		Cause: "Snippets put raw nginx configuration into a shared controller, so they are disabled by default since 1.9.",
		Fix: "Replace the snippet with a dedicated annotation such as custom-headers. Turning on allow-snippet-annotations is a security " +
			"decision for the platform team.",
	},
	{
		Code: "nginx-risky-annotation", Owner: endpoint.OwnerTeam,
		Match: []string{"contains risky annotation", "annotation … is too risky"},
		Cause: "An annotation, usually a snippet, is above the controller's annotations-risk-level, which is High by default since 1.12.",
		Fix:   "Remove the annotation or use a dedicated one. Raising annotations-risk-level to Critical is a security decision for the platform team.",
	},
	{
		Code: "nginx-invalid-value", Owner: endpoint.OwnerTeam,
		Match:   []string{"contains invalid value", "contains invalid word", "invalid value found", "AnnotationParsingFailed", "nginx: [emerg]"},
		Context: []string{"nginx", "AnnotationParsingFailed"},
		Cause:   "ingress-nginx refuses the value of an annotation or a path: it fails validation or holds a blocked word.",
		Fix:     "Correct the value that the message names. Timeouts are whole seconds with no unit, and sizes are digits with k, m or g.",
	},
	{
		Code: "nginx-webhook-certificate", Owner: endpoint.OwnerPlatform,
		Match: []string{"failed calling webhook … nginx.ingress.kubernetes.io … x509"},
		Cause: "The API server does not trust the certificate of ingress-nginx's admission webhook, usually after a reinstall.",
		Fix:   "Run the chart's admission patch job again, so that the caBundle of the ValidatingWebhookConfiguration matches the admission Secret.",
	},
	{
		Code: "nginx-webhook-down", Owner: endpoint.OwnerPlatform,
		Match: []string{"failed calling webhook … nginx.ingress.kubernetes.io"},
		Cause: "The API server cannot reach ingress-nginx's admission webhook: the controller is down, a firewall blocks it, or it was " +
			"removed and left the webhook behind. That blocks Ingresses of every class.",
		Fix: "Get the controller's pods ready and allow TCP 8443 from the control plane to the nodes. If it is gone, delete its " +
			"ValidatingWebhookConfiguration.",
	},
	{
		Code: "nginx-no-endpoints", Owner: endpoint.OwnerTeam, Check: endpoint.CheckBackends,
		Match: []string{"does not have any active Endpoint"},
		Cause: "The backend Service has no ready pods (endpoints), so nginx answers 503.",
		Fix:   "Check that the Service's selector matches running pods, and that they pass their readiness probes.",
	},
	{
		Code: "nginx-class-ignored", Owner: endpoint.OwnerTeam,
		Match: []string{
			"ingress does not contain a valid IngressClass", "ingress class annotation is not equal to the expected",
			"error while validating ingress class",
		},
		Context: failureContext,
		Cause:   "The Ingress has no class, or one that this controller does not serve, so it is ignored.",
		Fix:     "Set ingressClassName to the controller's IngressClass.",
	},
}

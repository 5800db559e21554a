package traefik

import (
	"slices"

	"github.com/portico-portal/portico/internal/provider"
	"github.com/portico-portal/portico/internal/provider/kube"
)

const prefix = "traefik.ingress.kubernetes.io/"

const (
	optTLSOnly    = "tlsOnly"
	optResolver   = "certResolver"
	optTLSOptions = "tlsOptions"
)

var reference = provider.Pattern(`[A-Za-z0-9][-A-Za-z0-9_.]{0,252}@[a-z]+`, "a name with its provider, such as shop-auth@kubernetescrd")

var options = []provider.Option{
	{
		Name: optTLSOnly, Label: "HTTPS only", Type: provider.TypeBool, Annotation: prefix + "router.tls", Common: true,
		Help: "Serve the routes over TLS and not over plain HTTP.",
	},
	{
		Name: "entryPoints", Label: "Entry points", Type: provider.TypeList, Example: "websecure", Annotation: prefix + "router.entrypoints",
		Help: "Listen only on these of Traefik's entry points. Where they differ in exposure, the platform team locks this.",
	},
	{
		Name: "middlewares", Label: "Middlewares", Type: provider.TypeList, Format: reference, Example: "shop-auth@kubernetescrd",
		Annotation: prefix + "router.middlewares", Access: provider.Resource,
		Help: "Middlewares that requests pass through, in order.",
	},
	{
		Name: optResolver, Label: "Certificate resolver", Type: provider.TypeText, Example: "letsencrypt",
		Annotation: prefix + "router.tls.certresolver", Access: provider.Resource,
		Help: "Have Traefik itself order the certificate.",
	},
	{
		Name: optTLSOptions, Label: "TLS options", Type: provider.TypeText, Format: reference.Or("default"), Example: "edge-modern@kubernetescrd",
		Annotation: prefix + "router.tls.options", Access: provider.Resource,
		Help: "The TLSOption with the versions and ciphers to accept.",
	},
	{
		Name: "priority", Label: "Router priority", Type: provider.TypeInt, Min: -1_000_000, Max: 1_000_000, Example: "100",
		Annotation: prefix + "router.priority", Access: provider.PlatformOnly,
		Help: "Routers with a higher number are tried first, also those of other teams.",
	},
}

var keys = slices.Concat(
	[]provider.Key{kube.ClassKey},
	provider.Key{Name: prefix + "router.", Kinds: []string{provider.KindIngress}}.Expand(`pathmatcher rulesyntax tls.domains.*.main
		tls.domains.*.sans observability.accesslogs observability.metrics observability.tracing observability.traceverbosity`),
	provider.Key{Name: prefix + "service.", Kinds: []string{provider.KindService}}.Expand(`nativelb nodeportlb serversscheme
		serverstransport passhostheader middlewares sticky.cookie sticky.cookie.name sticky.cookie.secure sticky.cookie.samesite
		sticky.cookie.httponly sticky.cookie.maxage sticky.cookie.path sticky.cookie.domain`),
	provider.Key{Name: prefix, Kinds: []string{provider.KindIngress}, Ignored: "only Traefik 1 read it, and later versions use middlewares and router annotations"}.
		Expand(`frontend-entry-points redirect-entry-point redirect-permanent redirect-regex redirect-replacement rewrite-target
			rule-type priority whitelist-source-range rate-limit error-pages app-root request-modifier preserve-host`),
)

package ingressnginx

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/portico-portal/portico/internal/provider"
	"github.com/portico-portal/portico/internal/provider/kube"
)

const (
	prefix            = "nginx.ingress.kubernetes.io/"
	keyOlderAllowList = prefix + "whitelist-source-range"
)

const (
	optRedirect = "httpsRedirect"
	optProtocol = "backendProtocol"
)

func timeout(name, label, suffix, help string) provider.Option {
	return provider.Option{Name: name, Label: label, Type: provider.TypeInt, Min: 1, Max: 604800, Unit: "seconds", Example: "120", Annotation: prefix + suffix, Help: help}
}

// allowList takes single addresses too, as nginx does.
func allowList() provider.Option {
	o := kube.SourceRanges.At(prefix+"allowlist-source-range", keyOlderAllowList)
	o.Format = provider.Format{Means: "an IP address or a network such as 203.0.113.0/24", Valid: func(text string) bool {
		_, err := netip.ParseAddr(text)
		return err == nil && !strings.Contains(text, "%") || provider.CIDR.Valid(text)
	}}
	return o
}

var options = []provider.Option{
	{
		Name: "maxBodySize", Label: "Largest request body", Type: provider.TypeText, Example: "20m", Annotation: prefix + "proxy-body-size", Common: true,
		Format: provider.Pattern(`\d{1,12}[kKmMgG]?`, "a number of bytes, or one that ends in k, m or g"),
		Help:   "Larger requests get 413. By default it is 1m, and 0 lifts the limit.",
	},
	allowList(),
	{
		Name: optRedirect, Label: "Redirect to HTTPS", Type: provider.TypeBool, Annotation: prefix + "ssl-redirect", Common: true,
		Help: "Answer plain HTTP with a redirect, as is the default once there is a certificate.",
	},
	{
		Name: "forceHTTPSRedirect", Label: "Redirect without a certificate", Type: provider.TypeBool, Annotation: prefix + "force-ssl-redirect",
		Help: "Redirect to HTTPS when a load balancer in front terminates TLS.",
	},
	{
		Name: optProtocol, Label: "Backend protocol", Type: provider.TypeEnum, Values: []string{"HTTP", "HTTPS", "GRPC", "GRPCS", "AUTO_HTTP", "FCGI"},
		Annotation: prefix + "backend-protocol", Help: "What the pods speak. gRPC clients have to come in over TLS.",
	},
	timeout("connectTimeout", "Connect timeout", "proxy-connect-timeout", "How long to wait for a connection to a pod. By default it is 5."),
	timeout("readTimeout", "Read timeout", "proxy-read-timeout", "How long a pod may be silent. By default it is 60; raise it for WebSockets."),
	timeout("sendTimeout", "Send timeout", "proxy-send-timeout", "How long a pod may take no data. By default it is 60."),
	{
		Name: "rateLimit", Label: "Rate limit", Type: provider.TypeInt, Min: 0, Max: 1_000_000, Unit: "requests a second", Example: "50", Annotation: prefix + "limit-rps",
		Help: "For each client address and controller pod. Further requests get 503, and 0 is no limit.",
	},
}

var onIngress = []string{provider.KindIngress}

var keys = slices.Concat(
	[]provider.Key{kube.ClassKey},
	provider.Key{Name: prefix, Kinds: onIngress}.Expand(`
		affinity affinity-canary-behavior affinity-mode app-root auth-always-set-cookie auth-cache-duration auth-cache-key auth-keepalive
		auth-keepalive-requests auth-keepalive-share-vars auth-keepalive-timeout auth-method auth-proxy-set-headers auth-realm
		auth-request-redirect auth-response-headers auth-secret auth-secret-type auth-signin auth-signin-redirect-param auth-snippet
		auth-tls-error-page auth-tls-match-cn auth-tls-pass-certificate-to-upstream auth-tls-secret auth-tls-verify-client auth-tls-verify-depth
		auth-type auth-url canary canary-by-cookie canary-by-header canary-by-header-pattern canary-by-header-value canary-weight
		canary-weight-total client-body-buffer-size configuration-snippet connection-proxy-header cors-allow-credentials cors-allow-headers
		cors-allow-methods cors-allow-origin cors-expose-headers cors-max-age custom-headers custom-http-errors default-backend
		denylist-source-range disable-proxy-intercept-errors enable-access-log enable-cors enable-custom-http-errors enable-global-auth
		enable-modsecurity enable-opentelemetry enable-owasp-core-rules enable-rewrite-log fastcgi-index fastcgi-params-configmap
		from-to-www-redirect http2-push-preload limit-allowlist limit-burst-multiplier limit-connections limit-rate limit-rate-after limit-rpm
		limit-whitelist load-balance mirror-host mirror-request-body mirror-target modsecurity-snippet modsecurity-transaction-id
		opentelemetry-operation-name opentelemetry-trust-incoming-span permanent-redirect permanent-redirect-code preserve-trailing-slash
		proxy-buffer-size proxy-buffering proxy-buffers-number proxy-busy-buffers-size proxy-cookie-domain proxy-cookie-path proxy-http-version
		proxy-max-temp-file-size proxy-next-upstream proxy-next-upstream-timeout proxy-next-upstream-tries proxy-redirect-from proxy-redirect-to
		proxy-request-buffering proxy-ssl-ciphers proxy-ssl-name proxy-ssl-protocols proxy-ssl-secret proxy-ssl-server-name proxy-ssl-verify
		proxy-ssl-verify-depth relative-redirects rewrite-target satisfy server-alias server-snippet service-upstream
		session-cookie-change-on-failure session-cookie-conditional-samesite-none session-cookie-domain session-cookie-expires
		session-cookie-max-age session-cookie-name session-cookie-path session-cookie-samesite session-cookie-secure ssl-ciphers
		ssl-passthrough ssl-prefer-server-ciphers stream-snippet temporal-redirect temporal-redirect-code upstream-hash-by
		upstream-hash-by-subset upstream-hash-by-subset-size upstream-vhost use-port-in-redirects use-regex x-forwarded-prefix`),
	provider.Key{Name: prefix, Kinds: onIngress, Ignored: "it was removed from the controller"}.Expand(`secure-backends grpc-backend add-base-url
		base-url-scheme session-cookie-hash enable-opentracing opentracing-trust-incoming-span enable-influxdb global-rate-limit global-rate-limit-*`),
)

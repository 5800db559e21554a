package probe

import (
	"net/http"
	"strings"
)

// defaultReply reports whether a 404 is the controller's own, which it sends when no route matches. A backend
// can answer alike, so a provider that names its controller is held to that controller's reply alone.
func defaultReply(provider string, header http.Header, body string) bool {
	server := header.Get("Server")
	replies := map[string]bool{
		"traefik":       body == "404 page not found\n",
		"ingress-nginx": strings.Contains(body, "<center>nginx</center>") || strings.HasPrefix(body, "default backend - 404"),
		"aws-alb":       strings.HasPrefix(server, "awselb") && body == "",
		"gke":           strings.HasPrefix(body, "response 404 (backend NotFound)") || strings.HasPrefix(body, "default backend - 404"),
		"envoy":         body == "" && strings.HasSuffix(server, "envoy") && header.Get("X-Envoy-Upstream-Service-Time") == "",
	}
	if matches, named := replies[provider]; named {
		return matches
	}
	for _, matches := range replies {
		if matches {
			return true
		}
	}
	return false
}

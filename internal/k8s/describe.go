package k8s

import (
	"context"
	"errors"
	"net"
	"net/url"
	"strings"
)

// Describe words an error for a status that teams read. A network error loses its addresses, which are no
// team's business and would make each attempt look like news.
func Describe(err error) string {
	const silent = "the cluster's API server does not answer: "
	if errors.Is(err, context.DeadlineExceeded) {
		return silent + "timed out"
	}
	transport, ok := errors.AsType[*url.Error](err)
	if !ok {
		return err.Error()
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return silent + "its name does not resolve"
	}
	if op, ok := errors.AsType[*net.OpError](err); ok {
		text := op.Err.Error()
		return silent + strings.TrimSpace(text[strings.LastIndex(text, ":")+1:])
	}
	return silent + transport.Err.Error()
}

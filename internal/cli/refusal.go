package cli

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/portico-portal/portico/internal/client"
	"github.com/portico-portal/portico/internal/endpoint"
)

// describeRefusal adds to a refusal by the portal its findings, and what to do about it on the command line.
func describeRefusal(err error) error {
	problem, ok := errors.AsType[*client.Problem](err)
	if !ok {
		return err
	}
	message := err.Error()
	if len(problem.Findings) > 0 {
		message = strings.TrimSuffix(message, problem.Detail) + "the portal refused\n" + findingLines(false, problem.Findings)
	}
	switch {
	case problem.Status == http.StatusUnauthorized:
		message += "\nRun \"portal login\", or set PORTAL_TOKEN."
	case problem.Status == http.StatusPreconditionFailed:
		message += "\nRun \"portal diff\" to see what would now change, and then try again."
	case problem.Findings.Has(codeUnacknowledged):
		message += "Add --acknowledge-replace to go ahead."
	}
	described := errors.New(strings.TrimSuffix(message, "\n"))
	if exit, ok := errors.AsType[*exitError](err); ok {
		return exitWith(exit.code, described)
	}
	return described
}

const codeUnacknowledged = "replace-not-acknowledged"

// findingLines lists a spec's findings, indented, each with its fix.
func findingLines(p palette, findings endpoint.Findings) string {
	paint := map[endpoint.Severity]func(string) string{endpoint.SeverityError: p.red, endpoint.SeverityWarning: p.yellow}
	var b strings.Builder
	for _, f := range findings {
		severity := string(f.Severity)
		if colour, ok := paint[f.Severity]; ok {
			severity = colour(severity)
		}
		var place string
		if f.File != "" {
			place = fmt.Sprintf("%s:%d: ", f.File, f.Line)
		}
		if f.Field != "" {
			place += f.Field + ": "
		}
		fmt.Fprintf(&b, "  %s: %s %s\n", severity, printable(place+f.Message), p.dim("["+f.Code+"]"))
		if f.Fix != "" {
			fmt.Fprintf(&b, "    Fix: %s\n", printable(f.Fix))
		}
	}
	return b.String()
}

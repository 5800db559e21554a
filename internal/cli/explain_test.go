package cli

import (
	"strings"
	"testing"
)

func TestExplainTakesAMessageAsArgumentsOrOnStandardInput(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		args         []string
		stdin, wants string
		exit         int
	}{
		"json":           {args: []string{"--provider", "metallb", "-o", "json", "no available IPs"}, wants: `"code": "metallb-pool-exhausted"`},
		"a controller":   {args: []string{"--provider", "cert-manager", "--reason", "Denied", "no"}, wants: "certificate-request-denied"},
		"unquoted":       {args: []string{"no", "available", "IPs"}, wants: "Owner:    platform"},
		"standard input": {args: []string{"-"}, stdin: "timed out waiting\nfor the condition\n", wants: "wait-timed-out"},
		"unknown":        {args: []string{"something new"}, wants: "Evidence: something new"},
		"empty":          {args: []string{" "}, wants: "the message is empty", exit: exitUsage},
	} {
		t.Run(name, func(t *testing.T) {
			var out strings.Builder
			root := NewRoot()
			root.SetArgs(append([]string{"explain"}, c.args...))
			root.SetIn(strings.NewReader(c.stdin))
			root.SetOut(&out)
			root.SetErr(&out)
			if exit := execute(t.Context(), root); exit != c.exit || !strings.Contains(out.String(), c.wants) {
				t.Errorf("exit %d:\n%s", exit, &out)
			}
		})
	}
}

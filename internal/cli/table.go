package cli

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"
)

// table aligns rows under a header. Each cell stays on one line, and an empty one shows as a dash so that
// columns can be counted.
func table(header []string, rows [][]string) string {
	var b strings.Builder
	w := tabwriter.NewWriter(&b, 0, 0, 3, ' ', 0)
	for _, row := range append([][]string{header}, rows...) {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = cmp.Or(strings.Join(strings.Fields(printable(cell)), " "), "-")
		}
		_, _ = fmt.Fprintln(w, strings.Join(cells, "\t")) // A strings.Builder cannot fail.
	}
	_ = w.Flush()
	return b.String()
}

// age says in one unit how long ago something was.
func age(t time.Time) string {
	switch d := max(time.Since(t), 0); {
	case d < 2*time.Minute:
		return fmt.Sprintf("%ds", int(d.Seconds()))
	case d < 2*time.Hour:
		return fmt.Sprintf("%dm", int(d.Minutes()))
	case d < 48*time.Hour:
		return fmt.Sprintf("%dh", int(d.Hours()))
	default:
		return fmt.Sprintf("%dd", int(d.Hours()/24))
	}
}

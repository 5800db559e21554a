package main

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"strings"
	"time"
)

// result is one line of the table.
type result struct {
	measure, portico, compared, target string
	met                                bool
	used                               usage
	// fleet is how many settled endpoints the portal had at the end.
	fleet int
}

func (b *bench) report(w io.Writer, took time.Duration) {
	fmt.Fprintf(w, "\n%s, at scale %g, in %s. Times are medians.\n\n", machine(), b.scale, took.Round(time.Second))
	line := func(cells ...string) { fmt.Fprintln(w, "|", strings.Join(cells, " | "), "|") }
	line("Measure", "Portico", "Compared with", "Target", "Met", "Fleet", "Portal's CPU", "Portal's memory")
	fmt.Fprintln(w, strings.Repeat("|---", 8)+"|")
	for _, r := range b.results {
		met := "**no**"
		if r.met {
			met = "yes"
		}
		line(r.measure, r.portico, r.compared, r.target, met, fmt.Sprint(r.fleet), r.used.cpuText(), r.used.memoryText())
	}
}

func machine() string {
	text := fmt.Sprintf("%s on %s/%s with %d cores", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	cpus, _ := os.ReadFile("/proc/cpuinfo") // Elsewhere than on Linux the model goes unnamed.
	if model := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(cpus); model != nil {
		text += " of " + string(model[1])
	}
	return text
}

package diagnose

import (
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"strings"

	"github.com/portico-portal/portico/internal/endpoint"
)

// memo is a set of marks, kept in the status. Events have whole-second times and addresses have none, so the order
// of a warning and a success is often known only from which of them an earlier evaluation had already seen.
type memo map[string]bool

// The kinds of mark.
const (
	markSuccess = "s" // A success that has been seen.
	markCleared = "c" // A warning that a success has cleared.
	markOpen    = "w" // A warning that stands.
)

func parseMemo(s string) memo {
	m := memo{}
	for mark := range strings.FieldsSeq(s) {
		m[mark] = true
	}
	return m
}

func (m memo) String() string { return strings.Join(slices.Sorted(maps.Keys(m)), " ") }

func digest(parts ...string) string {
	h := fnv.New32a()
	h.Write([]byte(strings.Join(parts, "\x00")))
	return fmt.Sprintf("%08x", h.Sum32())
}

// occurrence tells one repeat of an event from the next.
func occurrence(ev endpoint.Event) string {
	return digest(ev.Key, fmt.Sprint(ev.Count, ev.LastAt.Unix()))
}

// shownMark names the warning that a check shows.
func shownMark(check endpoint.CheckName, ev endpoint.Event) string {
	return string(check) + ":" + digest(ev.Key)
}

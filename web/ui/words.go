package ui

import (
	"fmt"
	"strings"
	"time"
)

// Words turns an ASCII identifier such as pending_approval into "Pending approval".
func Words[T ~string](id T) string {
	text := strings.NewReplacer("_", " ", ".", " ").Replace(string(id))
	if text == "" {
		return ""
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

// Count writes a number with its noun, which takes an s in the plural.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Span writes a length of time in its largest useful unit. clock.js has the same wording.
func Span(d time.Duration) string {
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%d s", max(d, 0)/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%d min", d/time.Minute)
	case d < 48*time.Hour:
		return fmt.Sprintf("%d h", d/time.Hour)
	default:
		return fmt.Sprintf("%d days", d/(24*time.Hour))
	}
}

func relative(t time.Time) string {
	switch d := time.Since(t); {
	case d.Abs() < 5*time.Second:
		return "just now"
	case d < 0:
		return "in " + Span(-d)
	default:
		return Span(d) + " ago"
	}
}

// Instant writes a time in full.
func Instant(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05 UTC") }

// Stamp writes a time for a machine.
func Stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

package main

import (
	"testing"
	"time"
)

func TestSamplesAreSummarizedByNearestRank(t *testing.T) {
	var s samples
	for i := 100; i > 0; i-- {
		s = append(s, time.Duration(i)*time.Millisecond)
	}
	for got, want := range map[string]string{
		s.String():     "50.0 ms (quartiles 25.0 ms to 75.0 ms, p99 99.0 ms, n=100)",
		s[:3].String(): "99.0 ms (98.0 ms to 100.0 ms, n=3)",
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestARatioAlsoPassesWithinFiveMilliseconds(t *testing.T) {
	const ms = time.Millisecond
	if !within(150*ms, 1.5, 100*ms) || within(151*ms, 1.5, 100*ms) || !within(6*ms, 1.5, ms) || within(7*ms, 1.5, ms) {
		t.Error("a boundary is on the wrong side")
	}
}

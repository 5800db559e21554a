package worker

import (
	"context"
	"math/rand/v2"
	"reflect"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/workqueue"

	"github.com/portico-portal/portico/internal/config"
	"github.com/portico-portal/portico/internal/diagnose"
	"github.com/portico-portal/portico/internal/endpoint"
	"github.com/portico-portal/portico/internal/probe"
)

// probesAtOnce bounds a cluster's probes and lookups in flight.
const probesAtOnce = 64

// probes runs the one poll that the worker has: reachability and DNS, which no watch can tell.
type probes struct {
	config *config.Source
	queue  workqueue.TypedDelayingInterface[errand]
	wake   func(*record)
}

// errand is an endpoint's probe, or its lookups.
type errand struct {
	record *record
	lookup bool
}

// probing is what to ask about an endpoint, and the answers. The record's mutex guards it.
type probing struct {
	revision int
	provider string
	target   *diagnose.ProbeTarget
	names    []string
	// resolved is set while the dns check wants nothing more.
	resolved bool
	// since is when the target last answered, or was first asked for.
	since    time.Time
	answered bool

	result  *diagnose.ProbeResult
	lookups map[string]diagnose.Lookup
}

func newProbes(source *config.Source, wake func(*record)) *probes {
	return &probes{config: source, queue: workqueue.NewTypedDelayingQueue[errand](), wake: wake}
}

// answers returns what is known for a revision. What an earlier one answered proves nothing.
func (r *record) answers(revision int) (*diagnose.ProbeResult, map[string]diagnose.Lookup) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.probing.revision != revision {
		r.probing = probing{revision: revision}
	}
	return r.probing.result, r.probing.lookups
}

// direct starts, changes or stops an endpoint's errands. New ones run at once, except those of an endpoint that
// was ready before this replica took over: they are spread over the interval, so that thousands do not fire together.
func (p *probes) direct(r *record, provider string, result diagnose.Result, statusChanged bool) {
	var delay time.Duration
	inherited := !statusChanged && result.Status.Phase == endpoint.Ready
	if inherited {
		delay = rand.N(p.config.Current().Worker.ProbeInterval.Std())
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	state := &r.probing
	state.provider, state.resolved = provider, result.Status.Check(endpoint.CheckDNS).State == endpoint.StatePassed
	switch {
	case !reflect.DeepEqual(state.target, result.Probe):
		state.target, state.result, state.since, state.answered = result.Probe, nil, time.Now(), inherited
		p.queue.AddAfter(errand{r, false}, delay)
	case statusChanged && state.result != nil && state.result.Failures > 0 && !state.answered:
		p.queue.Add(errand{r, false}) // Whatever changed may be what the probe was waiting for.
	}
	if !slices.Equal(state.names, result.Resolve) {
		state.names = result.Resolve
		p.queue.AddAfter(errand{r, true}, delay)
	}
}

func (p *probes) run(ctx context.Context, e errand) {
	cfg, r := p.config.Current(), e.record
	prober, interval := probe.Prober{Sandbox: cfg.Sandbox}, cfg.Worker.ProbeInterval.Std()
	r.mu.Lock()
	asked := r.probing
	r.mu.Unlock()
	var next time.Duration
	switch {
	case ctx.Err() != nil:
	case e.lookup && len(asked.names) > 0:
		lookups := map[string]diagnose.Lookup{}
		for _, name := range asked.names {
			lookups[name] = prober.Resolve(ctx, name)
		}
		next = p.resolved(r, lookups, interval)
	case !e.lookup && asked.target != nil:
		next = p.probed(r, asked.revision, prober.Probe(ctx, asked.provider, *asked.target), interval)
	}
	if next > 0 {
		p.queue.AddAfter(e, wait.Jitter(next*9/10, 0.2))
	}
}

// resolved keeps the answers, and returns the time until the next lookup.
func (p *probes) resolved(r *record, lookups map[string]diagnose.Lookup, interval time.Duration) time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	state := &r.probing
	for name, lookup := range lookups {
		if known, ok := state.lookups[name]; ok && lookup.Err != "" {
			lookups[name] = known // A resolver's hiccup says nothing about the record.
		}
	}
	if !reflect.DeepEqual(state.lookups, lookups) {
		state.lookups = lookups
		p.wake(r)
	}
	if state.resolved {
		return interval
	}
	return min(interval, max(2*time.Second, time.Since(state.since)/20))
}

// probed keeps the result, and returns the time until the next probe.
func (p *probes) probed(r *record, revision int, result diagnose.ProbeResult, interval time.Duration) time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	state := &r.probing
	if state.revision != revision || state.target == nil || *state.target != result.Target {
		return 0
	}
	last := state.result
	if result.Outcome == diagnose.ProbeAnswered {
		state.since, state.answered = time.Now(), true
	} else if result.Failures = 1; last != nil {
		result.Failures += last.Failures
	}
	state.result = &result
	if last == nil || last.Outcome != result.Outcome || last.Detail != result.Detail || result.Failures > 0 && result.Failures <= failuresToDegrade {
		p.wake(r)
	}
	return probePause(result.Failures, state.answered, time.Since(state.since), interval)
}

const failuresToDegrade = 3

// probePause is short while an answer is expected any moment, and grows with the wait. Once a target has
// answered, its failures are spaced, so that three of them mean more than one blip.
func probePause(failures int, everAnswered bool, waited, interval time.Duration) time.Duration {
	if failures == 0 {
		return interval
	}
	shortest := min(50*time.Millisecond<<min(failures, 5), time.Second)
	if everAnswered {
		shortest = 2 * time.Second
	}
	return min(interval, max(shortest, waited/20))
}

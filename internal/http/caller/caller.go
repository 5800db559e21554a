// Package caller carries what middleware learned about a request to its handler: who sent it, and how to log about it.
package caller

import (
	"context"
	"log/slog"

	"github.com/portico-portal/portico/internal/endpoint"
)

type (
	identityKey struct{}
	refusalKey  struct{}
	traceKey    struct{}
)

// Check returns a caller's rights as they are now, or why they have none.
type Check func(context.Context) (endpoint.Actor, error)

type identity struct {
	actor endpoint.Actor
	check Check
}

// With marks a request as the actor's.
func With(ctx context.Context, actor endpoint.Actor, check Check) context.Context {
	return context.WithValue(ctx, identityKey{}, identity{actor, check})
}

// WithRefusal records why a request's credential was not accepted.
func WithRefusal(ctx context.Context, err error) context.Context {
	return context.WithValue(ctx, refusalKey{}, err)
}

// Actor returns who sent the request, with the rights that they had when it arrived.
func Actor(ctx context.Context) (endpoint.Actor, bool) {
	id, ok := ctx.Value(identityKey{}).(identity)
	return id.actor, ok
}

// Require is Actor with an error that says why there is none, such as an expired token.
func Require(ctx context.Context) (endpoint.Actor, error) {
	if actor, ok := Actor(ctx); ok {
		return actor, nil
	}
	if err, ok := ctx.Value(refusalKey{}).(error); ok {
		return endpoint.Actor{}, err
	}
	return endpoint.Actor{}, endpoint.ErrUnauthenticated.Errorf(
		"You are not signed in. Run `portal login`, or send an API token as `Authorization: Bearer TOKEN`.")
}

// Recheck returns the caller's present rights, for requests that last. All callers share one query, so it is cheap.
func Recheck(ctx context.Context) (endpoint.Actor, error) {
	if id, ok := ctx.Value(identityKey{}).(identity); ok {
		return id.check(ctx)
	}
	return Require(ctx)
}

type trace struct {
	id  string
	log *slog.Logger
}

// WithRequestID names a request in logs and error messages.
func WithRequestID(ctx context.Context, id string, log *slog.Logger) context.Context {
	return context.WithValue(ctx, traceKey{}, trace{id, log})
}

// RequestID returns the id that the X-Request-Id response header also carries.
func RequestID(ctx context.Context) string {
	t, _ := ctx.Value(traceKey{}).(trace)
	return t.id
}

// Log returns a logger that adds the request's id.
func Log(ctx context.Context) *slog.Logger {
	if t, ok := ctx.Value(traceKey{}).(trace); ok {
		return t.log.With("requestId", t.id)
	}
	return slog.Default()
}

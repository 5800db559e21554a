package store

import (
	"math"
	"strconv"

	"github.com/google/uuid"

	"github.com/portico-portal/portico/internal/endpoint"
)

// Page sizes.
const (
	DefaultPageSize = 50
	MaxPageSize     = 500
)

// Paging asks for one page of a list that is ordered newest first.
type Paging struct {
	// Cursor is the previous page's Next.
	Cursor string
	Limit  int
}

var errCursor = endpoint.ErrInvalid.With(endpoint.Errorf("invalid-cursor", "cursor", "This is not a cursor of this list.").
	WithFix("Pass the previous page's next, or nothing for the first page."))

func (p Paging) size() int {
	if p.Limit <= 0 {
		return DefaultPageSize
	}
	return min(p.Limit, MaxPageSize)
}

// fetch asks for one row more than fits, to learn whether a page follows.
func (p Paging) fetch() int { return p.size() + 1 }

func (p Paging) beforeID() (string, error) {
	switch {
	case p.Cursor == "":
		return uuid.Max.String(), nil
	case IsID(p.Cursor):
		return p.Cursor, nil
	}
	return "", errCursor
}

func (p Paging) beforeNumber() (int64, error) {
	if p.Cursor == "" {
		return math.MaxInt64, nil
	}
	n, err := strconv.ParseInt(p.Cursor, 10, 64)
	if err != nil {
		return 0, errCursor
	}
	return n, nil
}

func page[T any](p Paging, items []T, cursor func(T) string) endpoint.Page[T] {
	if len(items) <= p.size() {
		return endpoint.Page[T]{Items: items}
	}
	return endpoint.Page[T]{Items: items[:p.size()], Next: cursor(items[p.size()-1])}
}

func numberedPage[T any](p Paging, items []T, id func(T) int64) endpoint.Page[T] {
	return page(p, items, func(item T) string { return strconv.FormatInt(id(item), 10) })
}

// Scope limits a list to the teams that the caller may see.
type Scope struct {
	All   bool
	Teams []string
}

// ScopeOf is what an actor may see.
func ScopeOf(a endpoint.Actor) Scope { return Scope{All: a.Platform, Teams: a.Teams} }

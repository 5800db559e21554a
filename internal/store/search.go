package store

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/portico-portal/portico/internal/endpoint"
)

// EndpointFilter narrows a list of endpoints. Empty fields match everything.
type EndpointFilter struct {
	// Search is looked for within the name, hosts and addresses. Name must match whole.
	Search    string
	Name      string
	Team      string
	Cluster   string
	Namespace string
	Exposure  endpoint.Exposure
	// Phases defaults to all but deleted.
	Phases []endpoint.Phase
	Paging
}

// Search lists endpoints, newest first. The query holds only the conditions in use, which sqlc cannot
// express, so that Postgres picks the index that fits them.
func (s *Store) Search(ctx context.Context, scope Scope, f EndpointFilter) (endpoint.Page[Record], error) {
	before, err := f.beforeID()
	if err != nil {
		return endpoint.Page[Record]{}, err
	}
	where, args := []string{"id < @before"}, pgx.NamedArgs{"before": before, "most": f.fetch()}
	for _, c := range [][2]string{{"name", f.Name}, {"team", f.Team}, {"cluster", f.Cluster}, {"namespace", f.Namespace}, {"exposure", string(f.Exposure)}} {
		if c[1] != "" {
			where, args[c[0]] = append(where, fmt.Sprintf("%s = @%[1]s", c[0])), c[1]
		}
	}
	if !scope.All {
		where, args["teams"] = append(where, "team = ANY (@teams)"), scope.Teams
	}
	switch {
	case len(f.Phases) > 0:
		where, args["phases"] = append(where, "phase = ANY (@phases)"), convert(f.Phases, func(p endpoint.Phase) string { return string(p) })
	case f.Name != "":
		where = append(where, "(phase NOT IN ('rejected', 'deleted') OR phase = 'rejected')") // Spelled so that the name index applies.
	default:
		where = append(where, "phase <> 'deleted'")
	}
	from := "endpoints"
	if term := strings.ToLower(endpoint.CleanHost(f.Search)); term != "" {
		from = "endpoint_terms JOIN endpoints ON id = endpoint_id"
		where, args["term"] = append(where, "strpos(terms, @term) > 0"), term
	}

	rows, _ := s.pool.Query(ctx, "SELECT id FROM "+from+" WHERE "+strings.Join(where, " AND ")+" ORDER BY id DESC LIMIT @most", args)
	ids, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return endpoint.Page[Record]{}, wrap("search endpoints", err)
	}
	found := page(f.Paging, ids, func(id string) string { return id })
	records, err := s.Records(ctx, found.Items)
	return endpoint.Page[Record]{Items: records, Next: found.Next}, err
}

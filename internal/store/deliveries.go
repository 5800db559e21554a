package store

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/portico-portal/portico/internal/endpoint"
	"github.com/portico-portal/portico/internal/store/db"
)

func toDelivery(d db.Delivery) endpoint.Delivery {
	return endpoint.Delivery{
		ID: d.ID, Channel: d.Channel, Notice: d.Notice, State: endpoint.DeliveryState(d.State),
		Attempts: d.Attempts, Error: d.Error, CreatedAt: d.CreatedAt, SentAt: d.SentAt,
	}
}

// UnsentDelivery returns a delivery if it still has to be sent.
func (s *Store) UnsentDelivery(ctx context.Context, id int64) (endpoint.Delivery, bool, error) {
	row, err := s.q.UnsentDelivery(ctx, id)
	if errors.Is(err, pgx.ErrNoRows) {
		return endpoint.Delivery{}, false, nil
	}
	return toDelivery(row), err == nil, wrap("read a delivery", err)
}

// RecordAttempt logs the outcome of one attempt to deliver.
func (s *Store) RecordAttempt(ctx context.Context, id int64, state endpoint.DeliveryState, problem string) error {
	return wrap("log a delivery", s.q.RecordAttempt(ctx, db.RecordAttemptParams{ID: id, State: string(state), Error: problem}))
}

// Deliveries returns the delivery log, newest first.
func (s *Store) Deliveries(ctx context.Context, p Paging) (endpoint.Page[endpoint.Delivery], error) {
	before, err := p.beforeNumber()
	if err != nil {
		return endpoint.Page[endpoint.Delivery]{}, err
	}
	rows, err := s.q.ListDeliveries(ctx, db.ListDeliveriesParams{Before: before, Most: p.fetch()})
	return numberedPage(p, convert(rows, toDelivery), func(d endpoint.Delivery) int64 { return d.ID }), wrap("list deliveries", err)
}

package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

// delivery is an event's data, and when a stream's client had all of it.
type delivery struct {
	at   time.Time
	data string
}

func holding(text string) func(delivery) bool {
	return func(d delivery) bool { return strings.Contains(d.data, text) }
}

// open returns the body of a successful GET.
func open(ctx context.Context, client *http.Client, url string) (io.ReadCloser, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	resp, err := client.Do(req)
	if err != nil {
		return nil, err
	}
	if resp.StatusCode != http.StatusOK {
		defer resp.Body.Close()
		return nil, fmt.Errorf("%s answered %s", url, resp.Status)
	}
	return resp.Body, nil
}

// follow streams an endpoint until ctx ends. It does not decode, so that thousands of clients cost little.
func (b *bench) follow(ctx context.Context, id string) (<-chan delivery, error) {
	body, err := open(ctx, b.browser, b.portal.URL+"/api/v1/endpoints/"+id+"/events")
	if err != nil {
		return nil, err
	}
	deliveries := make(chan delivery, 64)
	go func() {
		defer close(deliveries)
		defer body.Close()
		for lines := bufio.NewScanner(body); lines.Scan(); {
			if data, ok := strings.CutPrefix(lines.Text(), "data: "); ok {
				select {
				case deliveries <- delivery{time.Now(), data}:
				case <-ctx.Done():
				}
			}
		}
	}()
	return deliveries, nil
}

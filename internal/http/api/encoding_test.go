package api

import (
	"encoding/json"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/portico-portal/portico/internal/endpoint"
)

func TestListsAreNeverNullAndTheOriginalIsUntouched(t *testing.T) {
	t.Parallel()
	page := &endpoint.Page[endpoint.Request]{Items: []endpoint.Request{{}}}
	data, err := json.Marshal(withEmptyLists(page))
	if err != nil || strings.Contains(string(data), "null") || !strings.Contains(string(data), `"findings":[]`) {
		t.Errorf("got %s, %v", data, err)
	}
	if page.Items[0].Findings != nil {
		t.Error("the value, which streams share, was changed")
	}
}

func TestAStateIsEncodedOnceAndThenForgotten(t *testing.T) {
	t.Parallel()
	var cache encodings
	state := &endpoint.Endpoint{ID: "one"}
	first, _ := cache.of(state)
	second, _ := cache.of(state)
	other, _ := cache.of(&endpoint.Endpoint{ID: "two"})
	if &first[0] != &second[0] || !strings.Contains(string(other), `"two"`) {
		t.Errorf("got %s, %s and %s", first, second, other)
	}
	for deadline, held := time.Now().Add(time.Minute), true; held; {
		if time.Now().After(deadline) {
			t.Fatal("the JSON of states that nobody holds is still cached")
		}
		runtime.GC()
		held = false
		for range cache.byState.Range {
			held = true
		}
	}
}

func TestIfMatch(t *testing.T) {
	t.Parallel()
	for header, want := range map[string]int64{"": 0, "*": 0, `"3"`: 3, `W/"3"`: 3, "3": 3, `"2", "4"`: 4, `"0"`: -1, `"stale"`: -1, `""`: -1} {
		if got := versionOf(header); got != want {
			t.Errorf("If-Match: %s asks for version %d, want %d", header, got, want)
		}
	}
}

package signin

import (
	"net/http/httptest"
	"net/url"
	"testing"
	"time"
)

func TestTheSessionCookieCannotBePlantedOrRead(t *testing.T) {
	t.Parallel()
	for portal, want := range map[url.URL]string{
		{Scheme: "https", Host: "portico.example.com"}: "__Host-portico-session=s; Path=/; Max-Age=60; HttpOnly; Secure; SameSite=Lax",
		{Scheme: "http", Host: "localhost:8080"}:       "portico-8080-session=s; Path=/; Max-Age=60; HttpOnly; SameSite=Lax",
	} {
		w, c := httptest.NewRecorder(), cookiesFor(&portal)
		c.set(w, c.sessionName(), "s", time.Minute)
		if got := w.Header().Get("Set-Cookie"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

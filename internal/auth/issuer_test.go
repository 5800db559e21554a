package auth

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/portico-portal/portico/internal/store"
)

func TestARefusalByUserInfoDoesNotRepeatTheAccessToken(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "Invalid access token: "+r.Header.Get("Authorization"), http.StatusUnauthorized)
	}))
	defer server.Close()
	d := discovery{provider: (&oidc.ProviderConfig{UserInfoURL: server.URL}).NewProvider(t.Context())}
	_, err := d.confirm(t.Context(), store.User{}, &oauth2.Token{AccessToken: "kept-from-the-log"}, nil)
	if err == nil || !strings.Contains(err.Error(), "401") || strings.Contains(err.Error(), "kept-from-the-log") {
		t.Errorf("got %v, want the status without the token", err)
	}
}

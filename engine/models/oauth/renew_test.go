package oauth

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestOnlyTheProvidersOwnRefusalEndsASignIn(t *testing.T) {
	for body, want := range map[string]error{
		`{"error":"invalid_grant"}`:                 ErrSignedOut,
		`{"error":{"code":"refresh_token_reused"}}`: ErrSignedOut,
		"<html>Sign in to the network</html>":       ErrUnavailable,
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, body, http.StatusUnauthorized) }))
		t.Cleanup(server.Close)
		held := grant{TokenURL: server.URL, Access: "a", Refresh: "r"}
		if err := held.renew(); !errors.Is(err, want) || (held.Refresh == "") != errors.Is(want, ErrSignedOut) {
			t.Errorf("%s gives %v, and leaves %+v", body, err, held)
		}
	}
}

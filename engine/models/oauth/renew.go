package oauth

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

// renewalMargin is how long before its end a token is renewed, so that no request starts on its last seconds.
const renewalMargin = 3 * time.Minute

// The errors that callers tell apart.
var (
	ErrSignedOut   = errors.New("it is not signed in")
	ErrUnavailable = errors.New("its sign-in could not be renewed just now")
	ErrNotRevoked  = errors.New("the provider did not confirm that the sign-in has ended")
)

func (g grant) goodFor(margin time.Duration, refused string) bool {
	return g.Access != "" && g.Access != refused && (g.Expiry.IsZero() || time.Until(g.Expiry) > margin)
}

// Token returns an access token other than the refused one, which may be empty. A refresh token
// works once, so one process renews it under a lock, and those that waited take what that one stored.
func (a Account) Token(refused string) (string, error) {
	stored, err := load(a.Dirs)
	if err != nil {
		return "", err
	}
	current := stored.Grants[a.key()]
	if current.Access == "" {
		return "", ErrSignedOut
	}
	var failure error
	if current.Refresh == "" && !current.goodFor(0, refused) {
		return "", fmt.Errorf("%w any more: its token has ended, and cannot be renewed", ErrSignedOut)
	}
	if current.Refresh != "" && !current.goodFor(renewalMargin, refused) {
		seen := current.Access
		err = a.update(func(stored *store) error {
			current = stored.Grants[a.key()]
			if current.Access == seen {
				failure = current.renew()
				stored.Grants[a.key()] = current
			}
			return nil
		})
	}
	switch {
	case err != nil:
		return "", err
	case failure != nil && !current.goodFor(0, refused):
		return "", failure
	case current.Access == "":
		return "", ErrSignedOut
	}
	return current.Access, nil
}

// renew takes no context: an interrupt after the server has answered would lose the only refresh token that works.
func (g *grant) renew() error {
	// Config.TokenSource cannot send a resource, and this can send any grant.
	request := clientcredentials.Config{
		ClientID: g.ClientID, ClientSecret: g.ClientSecret, TokenURL: g.TokenURL, AuthStyle: oauth2.AuthStyleInParams,
		EndpointParams: url.Values{"grant_type": {"refresh_token"}, "refresh_token": {g.Refresh}, "resource": {g.Resource}},
	}
	if g.BasicAuth {
		request.AuthStyle = oauth2.AuthStyleInHeader
	}
	token, err := request.Token(context.WithValue(context.Background(), oauth2.HTTPClient, newClient()))
	if err == nil {
		g.take(token)
		return nil
	}
	if endsGrant(err) {
		g.Access, g.Refresh = "", ""
		return fmt.Errorf("%w any more: %s", ErrSignedOut, describe(err))
	}
	return fmt.Errorf("%w: %s", ErrUnavailable, describe(err))
}

// endsGrant tells the token endpoint's own refusal from the page of a proxy, after which the refresh token still works.
func endsGrant(err error) bool {
	refused, ok := errors.AsType[*oauth2.RetrieveError](err)
	if !ok || refused.ErrorCode == "" && !json.Valid(refused.Body) {
		return false
	}
	return refused.Response.StatusCode == http.StatusBadRequest || refused.Response.StatusCode == http.StatusUnauthorized
}

// SignOut forgets the account, and asks the provider to end its tokens. The error
// is fs.ErrNotExist if there was none, and ErrNotRevoked if only the asking failed.
func (a Account) SignOut(ctx context.Context) error {
	stored, err := load(a.Dirs)
	if err != nil {
		return err
	}
	last, found := stored.Grants[a.key()]
	if !found {
		return fs.ErrNotExist
	}
	err = a.update(func(stored *store) error {
		last = stored.Grants[a.key()]
		delete(stored.Grants, a.key())
		return nil
	})
	if err != nil || last.Refresh == "" || last.RevokeURL == "" {
		return err
	}
	if err := last.revoke(ctx); err != nil {
		return fmt.Errorf("%w: %w", ErrNotRevoked, err)
	}
	return nil
}

func (g grant) revoke(ctx context.Context) error {
	form := url.Values{"token": {g.Refresh}, "token_type_hint": {"refresh_token"}, "client_id": {g.ClientID}}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, g.RevokeURL, strings.NewReader(form.Encode()))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := newClient().Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("it answered HTTP %d", response.StatusCode)
	}
	return nil
}

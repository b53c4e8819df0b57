package vertex

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"

	"indus/engine/models/wire"
)

const (
	scope        = "https://www.googleapis.com/auth/cloud-platform"
	tokenTimeout = time.Minute
	signInAdvice = "Run `gcloud auth application-default login`, or set GOOGLE_APPLICATION_CREDENTIALS"
)

// identity is the application default credentials, which are looked for on first use.
type identity struct {
	mutex   sync.Mutex
	account *account
}

// account is a file of credentials, and the source of its tokens.
type account struct {
	Type         google.CredentialsType `json:"type"`
	Project      string                 `json:"project_id"`
	QuotaProject string                 `json:"quota_project_id"`

	tokens oauth2.TokenSource
}

func (i *identity) load() (*account, error) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	var err error
	if i.account == nil {
		i.account, err = find()
	}
	return i.account, err
}

// forget drops the account and its token, and reports whether there was one.
func (i *identity) forget() bool {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	had := i.account != nil
	i.account = nil
	return had
}

// find takes the place of google.FindDefaultCredentials, which ends by probing for a
// metadata server. Here one is asked only if GCE_METADATA_HOST names it.
func find() (*account, error) {
	named := os.Getenv("GOOGLE_APPLICATION_CREDENTIALS")
	path := cmp.Or(named, filepath.Join(gcloudFolder(), "application_default_credentials.json"))
	data, err := os.ReadFile(path)
	switch absent := named == "" && errors.Is(err, fs.ErrNotExist); {
	case absent && os.Getenv("GCE_METADATA_HOST") != "":
		return &account{tokens: google.ComputeTokenSource("", scope)}, nil
	case absent:
		return nil, wire.Fatal("there are no Google credentials. %s. On Google's own machines, set GCE_METADATA_HOST=metadata.google.internal", signInAdvice)
	case err != nil:
		return nil, wire.Fatal("cannot read its Google credentials: %v", err)
	}

	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	found := new(account)
	if json.Unmarshal(data, found) != nil {
		return nil, wire.Fatal("%s is not a JSON file of credentials. %s", path, signInAdvice)
	}
	// A redirect would carry the refresh token to a host that the file does not name.
	client := &http.Client{Timeout: tokenTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	// The source keeps this context for every renewal, so it cannot be a request's.
	ctx := context.WithValue(context.Background(), oauth2.HTTPClient, client)
	credentials, err := google.CredentialsFromJSONWithType(ctx, data, found.Type, scope)
	if err != nil {
		return nil, wire.Fatal("cannot use %s: %v. %s", path, err, signInAdvice)
	}
	found.tokens = credentials.TokenSource
	return found, nil
}

func gcloudFolder() string {
	if folder := os.Getenv("CLOUDSDK_CONFIG"); folder != "" {
		return folder
	}
	if runtime.GOOS == "windows" {
		return filepath.Join(os.Getenv("APPDATA"), "gcloud")
	}
	return filepath.Join(cmp.Or(os.Getenv("HOME"), "/"), ".config", "gcloud")
}

func (a *account) project() string { return cmp.Or(a.Project, a.QuotaProject) }

// token returns an access token that is still good. The library takes no context, so an interrupt leaves it running.
func (a *account) token(ctx context.Context) (string, error) {
	var token *oauth2.Token
	done := make(chan error, 1)
	go func() {
		var err error
		token, err = a.tokens.Token()
		done <- err
	}()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case err := <-done:
		if err != nil {
			return "", tokenFault(err)
		}
		return token.AccessToken, nil
	}
}

func tokenFault(err error) error {
	refused, answered := errors.AsType[*oauth2.RetrieveError](err)
	if !answered || refused.Response.StatusCode >= http.StatusInternalServerError || refused.Response.StatusCode == http.StatusTooManyRequests {
		return wire.Transient("Google gave no token: %v", err)
	}
	return wire.Fatal("Google gave no token: %v. %s", err, signInAdvice)
}

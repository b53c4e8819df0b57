package http

import (
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// door turns away a request without the token, and any that a web page could have sent.
type door struct {
	token  string
	host   string // as the user gave it
	public bool   // the server listens beyond loopback
	inside http.Handler
}

func (d door) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	origin := r.Header.Get("Origin")
	switch {
	case !d.ours((&url.URL{Host: r.Host}).Hostname()):
		refuse(w, http.StatusForbidden, "the Host header does not name this server; use the URL that it printed")
	case origin != "" && origin != "http://"+r.Host:
		refuse(w, http.StatusForbidden, "requests from web pages are refused")
	case r.URL.Path != "/health" && !d.admits(r.Header.Get("Authorization")):
		w.Header().Set("WWW-Authenticate", "Bearer")
		refuse(w, http.StatusUnauthorized, `send "Authorization: Bearer TOKEN", with INDUS_TOKEN or the token that the server printed`)
	default:
		d.inside.ServeHTTP(w, r)
	}
}

// ours refuses other names, which is how a page would reach us through a DNS record of its own.
func (d door) ours(host string) bool {
	if address, err := netip.ParseAddr(host); err == nil {
		return d.public || address.IsLoopback()
	}
	return strings.EqualFold(host, "localhost") || strings.EqualFold(host, d.host)
}

func (d door) admits(authorization string) bool {
	scheme, token, _ := strings.Cut(authorization, " ")
	return strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare([]byte(token), []byte(d.token)) == 1
}

package wire

import (
	"bytes"
	"net/http"
	"strings"
)

// ShortestSecret keeps a placeholder such as "none" from being redacted wherever it appears.
const ShortestSecret = 8

// SecretIn returns the secret that a header holds, going by its name, or "".
func SecretIn(name, value string) string {
	if !mentions(strings.ToLower(name), "auth", "key", "token") {
		return ""
	}
	return value[strings.LastIndexByte(value, ' ')+1:]
}

// withoutSecrets removes what a refusal quotes of its request's secrets. Only here are a cloud's
// token and the query of a base_url known, and the words not yet cut short in the middle of one.
func withoutSecrets(words []byte, request *http.Request) []byte {
	secrets := []string{request.URL.RawQuery}
	for name := range request.Header {
		secrets = append(secrets, SecretIn(name, request.Header.Get(name)))
	}
	for _, secret := range secrets {
		if len(secret) >= ShortestSecret {
			words = bytes.ReplaceAll(words, []byte(secret), []byte("[redacted]"))
		}
	}
	return words
}

package web

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html/charset"

	"indus/engine/contract"
)

// page is a server's answer.
type page struct {
	address     *url.URL
	next        *url.URL // where it redirects to, if it does
	moved       bool     // it is not at the address that was asked for
	status      int
	contentType string
	body        []byte
}

func (p *page) output(ctx context.Context) (contract.Output, error) {
	var notes strings.Builder
	if p.moved {
		fmt.Fprintf(&notes, "[redirected to %s]\n", p.address)
	}
	failed := p.status >= http.StatusMultipleChoices
	if failed || len(p.body) == 0 {
		fmt.Fprintf(&notes, "[HTTP %d %s]\n", p.status, http.StatusText(p.status))
	}
	if len(p.body) > longestPage {
		fmt.Fprintf(&notes, "[only the first %d MiB was fetched]\n", longestPage>>20)
	}
	text, err := p.text(ctx)
	return contract.Output{Text: notes.String() + text, Failed: failed}, err
}

func (p *page) text(ctx context.Context) (string, error) {
	if len(p.body) == 0 {
		return "", nil
	}
	sniffed := http.DetectContentType(p.body)
	kind := strings.ToLower(cmp.Or(p.contentType, sniffed))
	if !strings.HasPrefix(sniffed, "text/") && !strings.HasPrefix(kind, "text/") {
		return "", fmt.Errorf("%s holds %s, not text", p.address, kind)
	}
	// Left to guess from a start that is all ASCII, the decoder would pick Windows-1252.
	if !strings.Contains(kind, "charset=") && utf8.Valid(p.body) {
		kind += "; charset=utf-8"
	}
	decoded, err := charset.NewReader(bytes.NewReader(p.body), kind)
	if err != nil {
		return "", err
	}
	if !strings.HasPrefix(kind, "text/html") && !strings.HasPrefix(kind, "application/xhtml") {
		text, err := io.ReadAll(decoded)
		return strings.TrimPrefix(string(text), "\uFEFF"), err
	}
	markdown := converter.NewConverter(converter.WithPlugins(base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(), table.NewTablePlugin()))
	for _, furniture := range []string{"nav", "svg", "template"} {
		markdown.Register.TagType(furniture, converter.TagTypeRemove, converter.PriorityEarly)
	}
	text, err := markdown.ConvertReader(decoded, converter.WithContext(ctx), converter.WithDomain(p.address.String()))
	return strings.TrimPrefix(string(text), "\uFEFF"), err
}

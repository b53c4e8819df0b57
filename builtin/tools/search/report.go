package search

import (
	"context"
	"fmt"

	"indus/engine/contract"
	"indus/engine/file"
)

// report prints matches as PATH:LINE:TEXT, and the lines around them as PATH-LINE-TEXT.
func report(ctx context.Context, where place, found []fileHits, around int) contract.Output {
	out := page{room: maxMatches * (2*around + 2)}
	room := maxMatches
	for _, in := range found {
		name, hits := where.show(in.path), in.hits[:min(len(in.hits), room)]
		room -= len(hits)
		if around > 0 && len(hits) > 0 {
			addWithContext(ctx, &out, name, fileHits{in.path, hits}, around)
		} else {
			for _, hit := range hits {
				out.add(fmt.Sprintf("%s:%d:%s", name, hit.line, hit.text))
			}
		}
		if out.cut = out.cut || len(hits) < len(in.hits); out.cut {
			break
		}
	}
	return out.output("No matches.", "[there are more matches: narrow the pattern, the path or the glob]")
}

func addWithContext(ctx context.Context, out *page, name string, in fileHits, around int) {
	opened, _, err := file.Open(in.path)
	if err != nil {
		return
	}
	defer opened.Close()

	lines := file.NewLines(opened, lineBytes)
	next, until, printed := in.hits, 0, -1
	for (len(next) > 0 || lines.Number < until) && lines.Next(ctx) {
		var line string
		switch number := lines.Number; {
		case len(next) > 0 && number == next[0].line:
			line = fmt.Sprintf("%s:%d:%s", name, number, next[0].text)
			next, until = next[1:], number+around
		case number <= until || len(next) > 0 && number >= next[0].line-around:
			line = fmt.Sprintf("%s-%d-%s", name, number, lines.Text)
			if lines.Length > len(lines.Text) {
				line += "…"
			}
		default:
			continue
		}
		if lines.Number != printed+1 && out.text.Len() > 0 {
			out.add("--")
		}
		if printed = lines.Number; !out.add(line) {
			return
		}
	}
}

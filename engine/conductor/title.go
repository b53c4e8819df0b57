package conductor

import (
	"context"
	"strings"

	"indus/engine/ansi"
	"indus/engine/contract"
)

const (
	titleRunes  = 60
	promptRunes = 2000 // of the first input; enough to name it by
)

// titleStage has a session named, in the background, once its first request is
// answered. A headless run that is about to end is not worth the request.
func titleStage(ctx context.Context, x *exchange, next handler) (contract.Reply, error) {
	reply, err := next(ctx, x)
	c := x.turn.conversation
	goesOn := c.session.options.Interactive || len(reply.Message.Calls()) > 0
	if err == nil && !c.titled && goesOn && c.log.Saved() {
		c.titled = true
		c.background.Go(func() { c.makeTitle(x.setup) })
	}
	return reply, err
}

// makeTitle is silent when it fails: the session then goes by its first words.
func (c *conversation) makeTitle(s *setup) {
	typed := c.log.History().Typed()
	if len(typed) == 0 {
		return
	}
	reply, err := askAside(c.life, s, c.utilityModel(c.life, s), c.prompt("title"), clip(typed[0], promptRunes))
	if err != nil {
		return
	}
	if reply.Spend.CostUSD > 0 && c.log.Append(contract.Entry{Spend: &reply.Spend}) == nil {
		c.meter.add(reply.Spend)
	}
	line, _, _ := strings.Cut(strings.TrimSpace(reply.Message.Text()), "\n")
	if title := cleanTitle(strings.Trim(line, "\"'`*#. ")); title != "" && c.first("title") {
		_ = c.rename(title)
	}
}

func (c *conversation) rename(title string) error {
	if err := c.log.Rename(title); err != nil {
		return err
	}
	c.emit(contract.Event{Type: contract.EventTitle, Text: title})
	return nil
}

func cleanTitle(text string) string {
	return clip(ansi.Line(text), titleRunes)
}

func clip(text string, runes int) string {
	for i := range text {
		if runes == 0 {
			return text[:i]
		}
		runes--
	}
	return text
}

package wire

import (
	"bytes"
	"slices"

	"indus/engine/contract"
)

// Shorter conversations are quick to write, and would only push out a long one.
const leastRemembered = 32

// prefix is a conversation as it was last written. The next request nearly always
// begins with it, and copying those bytes is far quicker than escaping them again.
type prefix struct {
	model    string
	messages []contract.Message
	data     []byte
	starts   []int // where in data each message begins
	first    bool  // nothing came before it in the list, so it begins with no comma
}

// Converse has write add each of the request's messages, but for those that it can
// copy from an earlier request, and closes the body. What write adds for a message may
// depend on those back to the reply before it, and on those after it only near the end.
func (b *Body) Converse(write func(at int, message contract.Message)) []byte {
	messages, base := b.request.Messages, len(b.data)
	first := b.data[base-1] == '['
	starts := make([]int, 0, len(messages))
	if last := b.client.last.Load(); last != nil && last.model == b.request.Model.Name && last.first == first {
		settled := last.settled(messages)
		starts = append(starts, last.starts[:settled]...)
		b.data = append(b.data, last.data[:last.starts[settled]]...)
	}
	for at := len(starts); at < len(messages); at++ {
		starts = append(starts, len(b.data)-base)
		write(at, messages[at])
	}
	b.Close()
	if len(messages) >= leastRemembered {
		b.client.last.Store(&prefix{b.request.Model.Name, slices.Clone(messages), b.data[base:], starts, first})
	}
	return b.data
}

// settled counts the messages that both conversations begin with, up to
// the last reply but one among them: cache marks move about after that.
func (p *prefix) settled(messages []contract.Message) int {
	last, beforeLast := 0, 0
	for at, message := range messages[:min(len(messages), len(p.messages))] {
		old := p.messages[at]
		if message.Role != old.Role || message.Origin != old.Origin || !slices.EqualFunc(message.Parts, old.Parts, samePart) {
			break
		}
		if message.Role == contract.RoleAssistant {
			last, beforeLast = at, last
		}
	}
	return beforeLast
}

// samePart is quick for parts that share their memory, as those from one log do.
func samePart(a, b contract.Part) bool {
	if a.Type != b.Type || a.Text != b.Text || a.Opaque != b.Opaque || !sameImage(a.Image, b.Image) {
		return false
	}
	if x, y := a.Call, b.Call; x != nil && y != nil {
		return x.ID == y.ID && x.Tool == y.Tool && x.WireID == y.WireID && bytes.Equal(x.Args, y.Args)
	}
	if x, y := a.Result, b.Result; x != nil && y != nil {
		return x.CallID == y.CallID && x.Tool == y.Tool && x.OK == y.OK && x.Output == y.Output && slices.EqualFunc(x.Images, y.Images, sameImage)
	}
	return true
}

func sameImage(a, b contract.Image) bool {
	return a.MediaType == b.MediaType && bytes.Equal(a.Data, b.Data)
}

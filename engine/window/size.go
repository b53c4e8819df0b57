package window

import "indus/engine/contract"

// Sizes are reckoned in bytes, with a flat weight for what is not text.
const (
	bytesPerToken = 4
	messageBytes  = 4 * bytesPerToken // the markup around a message, a call or a result
	imageBytes    = 1600 * bytesPerToken
)

// Tokens estimates how many tokens a text of so many bytes makes.
func Tokens(bytes int) int { return (bytes + bytesPerToken - 1) / bytesPerToken }

// Used returns the tokens of the next request, whose briefing and tools take
// fixedBytes: the last count that a provider gave, plus an estimate of what came since.
func (h History) Used(fixedBytes int) int {
	all, since := fixedBytes+len(h.compaction.Summary), 0 // bytes of the whole request, and of what follows the count
	counted, pinned := 0, 0
	for i := range h.entries {
		entry := &h.entries[i]
		size := 0
		if entry.Message != nil {
			size = messageSize(entry.Message.Parts)
			if entry.Message.Role == contract.RoleTool && entry.ID <= h.compaction.Pruned {
				size = min(size, shortOutput)
			}
		}
		if entry.Pins != nil {
			now := len(tagEach("pinned", *entry.Pins))
			size, pinned = max(now-pinned, 0), now
		}
		all, since = all+size, since+size
		if entry.Compaction != nil {
			counted, since = entry.Compaction.After, 0
		} else if entry.Message != nil && entry.Spend != nil && entry.Spend.Usage.Prompt() > 0 {
			counted, since = entry.Spend.Usage.Total(), 0
		}
	}
	// A server that cuts the prompt short counts only what it kept.
	if counted < Tokens(all-since)/3 {
		return Tokens(all)
	}
	return counted + Tokens(since)
}

func messageSize(parts []contract.Part) int {
	size := messageBytes
	for i := range parts {
		switch part := &parts[i]; {
		case part.Call != nil:
			size += messageBytes + len(part.Call.Tool) + len(part.Call.Args)
		case part.Result != nil:
			size += messageBytes + len(part.Result.Output) + imageBytes*len(part.Result.Images)
		case part.Type == contract.PartImage:
			size += imageBytes
		default:
			size += len(part.Text)
		}
	}
	return size
}

func (s step) size() int {
	if len(s.results) == 0 {
		return messageSize(s.message.Parts)
	}
	return messageSize(s.message.Parts) + messageSize(s.results)
}

func (v view) size() int {
	size := messageBytes + len(v.summary)
	for _, step := range v.steps {
		size += step.size()
	}
	return size
}

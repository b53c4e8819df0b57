package sources

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const blanks = " \t\r\n"

// document is a file of JSON that can be edited without disturbing its layout.
type document struct {
	before, after string
	root          *container
}

// container is an object or an array, with the text of each item as it was written.
type container struct {
	brackets string // "{}" or "[]"
	items    []item
	closing  string // the blanks before the last bracket
	line     string // a line break, and the indentation of the container itself
	indent   string // one more level
}

type item struct {
	lead       string // the blanks before it, and in an object its key and colon
	key, value string
}

func parseDocument(text string) (*document, error) {
	body := strings.Trim(strings.TrimPrefix(text, byteOrderMark), blanks)
	if body == "" {
		text, body = "{}\n", "{}"
	}
	if bad, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(body), new(json.RawMessage))); ok {
		line := 1 + strings.Count(text[:strings.Index(text, body)+max(int(bad.Offset)-1, 0)], "\n")
		return nil, fmt.Errorf("it is not valid JSON: line %d: %w", line, bad)
	}
	before, after, _ := strings.Cut(text, body)
	outside := &container{line: "\n", indent: "  "}
	if strings.Contains(text, "\r\n") {
		outside.line = "\r\n"
	}
	root, err := outside.open(body, "{}")
	if err != nil {
		return nil, fmt.Errorf("it %w", err)
	}
	if root.line = outside.line; len(root.items) > 0 {
		lead, _, _ := strings.Cut(root.items[0].lead, `"`)
		root.indent = cmp.Or(lead[strings.LastIndexByte(lead, '\n')+1:], root.indent)
	}
	return &document{before, after, root}, nil
}

func (d *document) String() string { return d.before + d.root.String() + d.after }

// open splits a value of the container, which is valid JSON, into its own items.
func (c *container) open(value, brackets string) (*container, error) {
	if value[0] != brackets[0] {
		return nil, fmt.Errorf("should be written as %c…%c", brackets[0], brackets[1])
	}
	inner := &container{brackets: brackets, line: c.line + c.indent, indent: c.indent}
	decoder := json.NewDecoder(strings.NewReader(value))
	_, err := decoder.Token()
	end := 1
	for err == nil && decoder.More() {
		var key json.Token
		if brackets == "{}" {
			key, _ = decoder.Token() // a failure shows again below
		}
		var raw json.RawMessage
		if err = decoder.Decode(&raw); err == nil {
			name, _ := key.(string)
			lead := value[end : int(decoder.InputOffset())-len(raw)]
			if len(inner.items) > 0 {
				_, lead, _ = strings.Cut(lead, ",")
			}
			inner.items, end = append(inner.items, item{lead, name, string(raw)}), int(decoder.InputOffset())
		}
	}
	inner.closing = value[end : len(value)-1]
	return inner, err
}

// find returns the place of a key, or -1. Of two the same, the last counts.
func (c *container) find(key string) int {
	for i, item := range slices.Backward(c.items) {
		if item.key == key {
			return i
		}
	}
	return -1
}

func (c *container) keys() []string {
	var keys []string
	for _, item := range c.items {
		keys = append(keys, item.key)
	}
	return keys
}

// child opens a member of an object. One that is absent or null is empty.
func (c *container) child(key, brackets string) (*container, error) {
	value := brackets
	if at := c.find(key); at >= 0 && c.items[at].value != "null" {
		value = c.items[at].value
	}
	child, err := c.open(value, brackets)
	if err != nil {
		return nil, fmt.Errorf("its %q %w", key, err)
	}
	return child, nil
}

// put stores a member of an object, or removes it if it has become empty.
func (c *container) put(key string, child *container) {
	switch at := c.find(key); {
	case at < 0:
		quoted, _ := json.Marshal(key)
		c.add(string(quoted)+": ", child.String())
		c.items[len(c.items)-1].key = key
	case len(child.items) == 0:
		c.items = slices.Delete(c.items, at, at+1)
	default:
		c.items[at].value = child.String()
	}
}

// add appends an item, on a line of its own.
func (c *container) add(label, value string) {
	if len(c.items) == 0 {
		c.closing = c.line
	}
	c.items = append(c.items, item{lead: c.line + c.indent + label, value: value})
}

func (c *container) String() string {
	if len(c.items) == 0 {
		return c.brackets
	}
	written := make([]string, len(c.items))
	for i, item := range c.items {
		written[i] = item.lead + item.value
	}
	return c.brackets[:1] + strings.Join(written, ",") + c.closing + c.brackets[1:]
}

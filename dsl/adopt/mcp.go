package adopt

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Server is an entry of .mcp.json, with its variables expanded.
type Server struct {
	Name    string
	Source  string // as it is written
	Offset  int    // of Source in the file
	Argv    []string
	Dir     string
	Env     map[string]string
	URL     string
	Headers map[string]string
	Err     error // why it cannot be used
}

// ParseMCP returns the servers of a .mcp.json that are not disabled, sorted by name.
func ParseMCP(data []byte, getenv func(string) (string, bool)) ([]Server, error) {
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, nil
	}
	var file struct {
		Servers map[string]json.RawMessage `json:"mcpServers"`
	}
	err := json.Unmarshal(data, &file)
	if syntax := (*json.SyntaxError)(nil); errors.As(err, &syntax) {
		return nil, fmt.Errorf("line %d is not valid JSON: %w", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), err)
	}
	if err != nil || file.Servers == nil {
		return nil, errors.New(`it has no "mcpServers" object`)
	}

	var servers []Server
	for _, name := range slices.Sorted(maps.Keys(file.Servers)) {
		source := file.Servers[name]
		if server, enabled := parseServer(source, getenv); enabled {
			server.Name, server.Source, server.Offset = name, string(source), bytes.Index(data, source)
			servers = append(servers, server)
		}
	}
	return servers, nil
}

// scalar is a string that may be written as a number or a bool, as ports and switches often are.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if strings.ContainsAny(string(data[:1]), `"[{n`) {
		return json.Unmarshal(data, (*string)(s))
	}
	*s = scalar(data)
	return nil
}

var variable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{(\w+)(:-[^}]*)?\}`) })

func parseServer(source []byte, getenv func(string) (string, bool)) (server Server, enabled bool) {
	var entry struct {
		Command, Cwd, URL scalar
		Args              []scalar
		Env, Headers      map[string]scalar
		Disabled          bool
	}
	if json.Unmarshal(source, &entry) != nil {
		return Server{Err: errors.New(`"command" and "url" must be strings, "args" a list, and "env" and "headers" objects`)}, true
	}
	expand := func(s scalar) string {
		return variable().ReplaceAllStringFunc(string(s), func(written string) string {
			name, fallback, hasFallback := strings.Cut(written[2:len(written)-1], ":-")
			value, set := getenv(name)
			switch {
			case hasFallback && value == "":
				return fallback
			case !set:
				server.Err = fmt.Errorf("it needs the environment variable %s", name)
			}
			return value
		})
	}
	expandAll := func(written map[string]scalar) map[string]string {
		expanded := map[string]string{}
		for _, name := range slices.Sorted(maps.Keys(written)) {
			expanded[name] = expand(written[name])
		}
		return expanded
	}

	if command := expand(entry.Command); command != "" {
		server.Argv, server.Dir, server.Env = []string{command}, expand(entry.Cwd), expandAll(entry.Env)
		for _, arg := range entry.Args {
			server.Argv = append(server.Argv, expand(arg))
		}
	} else if server.URL, server.Headers = expand(entry.URL), expandAll(entry.Headers); server.URL == "" && server.Err == nil {
		server.Err = errors.New(`it has neither "command" nor "url"`)
	}
	return server, !entry.Disabled
}

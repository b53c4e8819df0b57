package models

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"indus/engine/contract"
	"indus/engine/wire"
)

// toolRepair is how far a tool has had to give way.
type toolRepair int

const (
	toolAsItIs toolRepair = iota
	toolLowered
	toolSetAside
)

func (r repairs) withToolsMended(tools []contract.ToolSpec) []contract.ToolSpec {
	if len(r.tools) == 0 {
		return tools
	}
	var mended []contract.ToolSpec
	for _, tool := range tools {
		switch r.tools[tool.Name] {
		case toolLowered:
			tool.Schema, _ = wire.Lower(tool.Schema)
		case toolSetAside:
			continue
		}
		mended = append(mended, tool)
	}
	return mended
}

// mendTools answers a refused schema, and reports whether it changed anything. The tool that
// the server names is lowered, and then set aside. If it names none, all are lowered.
func (r repairs) mendTools(request contract.Request, fault *contract.Fault, emit contract.Emit) bool {
	sent := r.withToolsMended(request.Tools)
	if name := blamed(sent, strings.TrimPrefix(fault.Message, request.Model.Name)); name != "" {
		if r.tools[name]++; r.tools[name] == toolLowered {
			warn(emit, "%s refused the schema of the tool %s, so it gets a simpler one.", request.Model.Name, name)
		} else {
			warn(emit, "%s refused the tool %s, so it is not offered.", request.Model.Name, name)
		}
		return true
	}
	if !slices.ContainsFunc(sent, func(tool contract.ToolSpec) bool { return r.tools[tool.Name] == toolAsItIs }) {
		return false
	}
	for _, tool := range sent {
		r.tools[tool.Name] = toolLowered
	}
	warn(emit, "%s refused a tool's schema without naming it, so it gets simpler ones for all.", request.Model.Name)
	return true
}

// blamed returns the tool that a message names or numbers, or "".
func blamed(tools []contract.ToolSpec, message string) string {
	for _, match := range regexp.MustCompile("(?i:function|tool)s?:? ['\"`]?([\\w-]+)").FindAllStringSubmatch(message, -1) {
		if slices.ContainsFunc(tools, func(tool contract.ToolSpec) bool { return tool.Name == match[1] }) {
			return match[1]
		}
	}
	// In "tools[0].function_declarations[3]" it is the inner number that counts.
	for _, pattern := range []string{`(?i)function_?declarations\[(\d+)`, `tools[.\[](\d+)`} {
		if match := regexp.MustCompile(pattern).FindStringSubmatch(message); match != nil {
			if at, err := strconv.Atoi(match[1]); err == nil && at < len(tools) {
				return tools[at].Name
			}
		}
	}
	return ""
}

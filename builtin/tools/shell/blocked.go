package shell

import (
	"fmt"
	"slices"
	"strings"

	"indus/dsl"
	"indus/engine/contract"
)

// explainBlock returns a note for output that looks like the sandbox's doing. The
// kernel tells only the program, so its complaints are all there is to go by.
func explainBlock(use *contract.Use, output string, failed bool) string {
	level := use.Sandbox.Level
	if level == "" || level == dsl.SandboxOff {
		return ""
	}
	output = strings.ToLower(output)
	mentions := func(signs ...string) bool {
		return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(output, sign) })
	}
	// A pipe can hide a failure, so the plainest signs count even without one.
	offline := mentions("network is unreachable", "could not resolve host", "failure in name resolution", "eai_again") ||
		failed && mentions("enetunreach", "enotfound", "no such host", "dial tcp", "dial udp", "socket: operation not permitted",
			"connection refused", "econnrefused", "failed to connect", "couldn't connect", "unable to resolve", "listen eperm")
	barred := mentions("read-only file system") ||
		failed && mentions("permission denied", "operation not permitted", "resource busy", "erofs", "eacces", "eperm")

	var limit string
	var wider dsl.Sandbox
	switch {
	case offline && level != dsl.SandboxNetwork:
		limit, wider = "has no network, and reaches no server outside itself", dsl.SandboxNetwork
	case barred && level == dsl.SandboxReadOnly:
		limit, wider = "writes only to the temp folder and build caches", dsl.SandboxWorkspace
	case barred:
		limit = "writes only to the workspace, the temp folder and build caches, never to .git/hooks, .git/config or .indus*"
		wider = dsl.SandboxOff
	default:
		return ""
	}
	remedy := "the user can give this tool a wider one"
	if slices.ContainsFunc(use.Block.Params, func(param dsl.Param) bool { return param.Name == "sandbox" }) {
		remedy = fmt.Sprintf("call again with sandbox = %q, which asks the user", wider)
	}
	return fmt.Sprintf("[This ran in the %q sandbox, which %s. If that is what stopped it, %s.]", level, limit, remedy)
}

// explainJob says beforehand what a server would otherwise find out in silence.
func explainJob(use *contract.Use) string {
	if level := use.Sandbox.Level; level == dsl.SandboxReadOnly || level == dsl.SandboxWorkspace {
		return fmt.Sprintf(`[It is in the %q sandbox, without the network. For a server that the user can open, start it with sandbox = "network".]`, level)
	}
	return ""
}

package lsp

import (
	"os"
	"path/filepath"
	"testing"

	"indus/dsl"
	"indus/dsl/dsltest"
	"indus/engine/contract"
)

// BenchmarkOffered is the work that the tool adds before a run's first request, once the blocks are compiled.
func BenchmarkOffered(b *testing.B) {
	source, err := os.ReadFile("../../../profiles/lsp/servers.hcl")
	if err != nil {
		b.Fatal(err)
	}
	root, _ := filepath.Abs("../../..")
	options := contract.ServiceOptions{
		Program:   dsltest.Load(b, string(source)),
		Workspace: contract.Workspace{Root: root, Cwd: root},
		Scope:     dsl.Scope{Workspace: dsl.WorkspaceFacts{Root: root}},
	}
	for b.Loop() {
		Tool{}.Offered(map[string]contract.Service{kind: New(options)})
	}
}

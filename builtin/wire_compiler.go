package builtin

import (
	"indus/builtin/verbs/check"
	"indus/builtin/verbs/explain"
	"indus/builtin/verbs/format"
	"indus/builtin/verbs/starter"
	"indus/builtin/verbs/trust"
	"indus/engine/boot"
)

func wireCompiler(kit *boot.Kit) {
	kit.Verbs = append(kit.Verbs, starter.Verb(), check.Verb(), format.Verb(), explain.Verb(), check.Config(), trust.Verb())
}

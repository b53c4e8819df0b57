package builtin

import (
	"indus/builtin/verbs/packages"
	"indus/builtin/verbs/test"
	"indus/engine/boot"
)

func wireTeams(kit *boot.Kit) {
	kit.Verbs = append(kit.Verbs, test.Verb())
	kit.Verbs = append(kit.Verbs, packages.Verbs()...)
}

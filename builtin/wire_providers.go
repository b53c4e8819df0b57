package builtin

import (
	"indus/builtin/verbs/signin"
	"indus/engine/boot"
)

func wireProviders(kit *boot.Kit) {
	kit.Verbs = append(kit.Verbs, signin.In(), signin.Out())
}

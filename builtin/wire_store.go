package builtin

import (
	"indus/builtin/verbs/sessions"
	"indus/engine/boot"
)

func wireStore(kit *boot.Kit) {
	kit.Verbs = append(kit.Verbs, sessions.Verb(), sessions.Export())
}

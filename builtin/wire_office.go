package builtin

import (
	"indus/builtin/runners/office"
	"indus/builtin/sources"
	"indus/engine/boot"
)

func wireOffice(kit *boot.Kit) {
	kit.Sources = sources.Builtins()
	kit.Verbs = append(kit.Verbs,
		office.Verb(office.Sources{Watch: sources.Watch, Alive: sources.Alive}),
		sources.HookVerb(), sources.ConnectVerb(), sources.DisconnectVerb(),
	)
}

package builtin

import (
	"indus/builtin/runners/console"
	"indus/builtin/runners/plain"
	"indus/engine/boot"
)

func wireConsole(kit *boot.Kit) {
	kit.Runners["console"], kit.Runners["plain"] = console.Run, plain.Run
	kit.Actions, kit.Keys = console.Actions(), console.Keys()
}

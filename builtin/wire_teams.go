package builtin

import "indus/engine/boot"

func wireTeams(kit *boot.Kit) {
}

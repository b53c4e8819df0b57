package builtin

import "indus/engine/boot"

func wireProviders(kit *boot.Kit) {
}

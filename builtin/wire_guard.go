package builtin

import "indus/engine/boot"

func wireGuard(kit *boot.Kit) {
}

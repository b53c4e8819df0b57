package builtin

import "indus/engine/boot"

func wireConsole(kit *boot.Kit) {
}

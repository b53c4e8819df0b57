package builtin

import "indus/engine/boot"

func wireCompiler(kit *boot.Kit) {
}

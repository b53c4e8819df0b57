package builtin

import "indus/engine/boot"

func wireStore(kit *boot.Kit) {
}

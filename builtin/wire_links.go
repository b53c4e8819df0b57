package builtin

import "indus/engine/boot"

func wireLinks(kit *boot.Kit) {
}

package builtin

import "indus/engine/boot"

func wireOffice(kit *boot.Kit) {
}

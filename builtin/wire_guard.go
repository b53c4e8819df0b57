package builtin

import (
	"indus/builtin/sources"
	"indus/builtin/verbs/doctor"
	"indus/engine/boot"
)

func wireGuard(kit *boot.Kit) {
	kit.Verbs = append(kit.Verbs, doctor.Verb(doctor.Notes("office", sources.Survey)))
}

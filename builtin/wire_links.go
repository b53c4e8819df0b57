package builtin

import (
	"indus/builtin/runners/acp"
	"indus/builtin/runners/http"
	"indus/builtin/runners/link"
	"indus/engine/boot"
)

func wireLinks(kit *boot.Kit) {
	kit.Runners["link"] = link.Run
	kit.Verbs = append(kit.Verbs, http.Verb(), acp.Verb())
}

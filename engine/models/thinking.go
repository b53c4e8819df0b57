package models

import (
	"slices"

	"indus/dsl"
)

// thinkingFor returns the level nearest to the one asked for among those that the
// model takes; of two as near, the higher. Only "off" ever becomes "off".
func thinkingFor(model *dsl.Model, level string) string {
	if model.Reasoning == "none" {
		return ""
	}
	ladder := dsl.ModelLevels()
	wanted := slices.Index(ladder, level)
	taken := model.Levels
	if len(taken) == 0 && model.Reasoning != "budget" {
		taken = []string{"off", "low", "medium", "high"}
	}
	if wanted < 0 || len(taken) == 0 || slices.Contains(taken, level) {
		return level
	}
	for distance := range ladder {
		for _, at := range []int{wanted + distance, wanted - distance} {
			if 0 < at && at < len(ladder) && slices.Contains(taken, ladder[at]) {
				return ladder[at]
			}
		}
	}
	return ""
}

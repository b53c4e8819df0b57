package words

import (
	"encoding/json"
	"strings"

	"indus/engine/ansi"
	"indus/engine/contract"
)

// Answer says what one of a permission's options does.
func Answer(option, grant string) string {
	switch grant = ansi.Line(ansi.Reveal(grant)); option {
	case contract.AnswerOnce:
		return "Yes, this once"
	case contract.AnswerSession:
		return "Yes, and for this session: " + grant
	case contract.AnswerAlways:
		return "Yes, and always in this repository: " + grant
	case contract.AnswerDeny:
		return "No"
	}
	return ansi.Line(option)
}

// Grounds says why a permission is asked for, and by which rule.
func Grounds(permission contract.Permission) string {
	if permission.Rule == "" {
		return ansi.Line(permission.Reason)
	}
	return ansi.Line(permission.Reason + " · " + permission.Rule)
}

// Besides returns the arguments that a permission's subject does not already show,
// with their control codes spelled out. A value may take several lines.
func Besides(args json.RawMessage, subject string) []Argument {
	var rest []Argument
	for _, arg := range Arguments(args) {
		if arg.Value != "false" && arg.Value != "" && !strings.HasSuffix(subject, arg.Value) {
			rest = append(rest, Argument{ansi.Line(arg.Name), ansi.Reveal(arg.Value)})
		}
	}
	return rest
}

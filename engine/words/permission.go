package words

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"indus/engine/ansi"
	"indus/engine/contract"
)

// Request is a question of permission, in words. Since a person approves
// what it shows, control codes in it are spelled out and nothing is cut.
type Request struct {
	Grounds string     // why it asks, and by which rule
	Subject string     // the whole command, or the real path or host
	Details []Argument // the arguments that those and the diff do not show
	Grant   string     // what an answer beyond this once allows
	Answers []string   // what each option does
}

// Permission puts an ask event of that kind into words.
func Permission(event contract.Event) Request {
	asked := *cmp.Or(event.Permission, &contract.Permission{Subject: event.Prompt})
	subject, grounds := asked.Subject, asked.Reason
	var details []Argument
	for _, arg := range Arguments(event.Args) {
		switch {
		case event.Diff != "", arg.Value == "false", arg.Value == subject, strings.HasSuffix(subject, "/"+arg.Value):
		case subject != "" && subject == asked.Subject && strings.Contains(arg.Value, subject): // such as one command of a script
			subject, grounds = arg.Value, grounds+", for "+asked.Subject
		default:
			details = append(details, Argument{ansi.Line(arg.Name), ansi.Reveal(arg.Value)})
		}
	}
	if asked.Rule != "" {
		grounds += " · " + asked.Rule
	}
	request := Request{Grounds: sentence(ansi.Line(grounds)), Subject: ansi.Reveal(subject), Details: details, Grant: ansi.Reveal(asked.Grant)}
	for _, option := range event.Options {
		request.Answers = append(request.Answers, cmp.Or(answers[option], ansi.Line(option)))
	}
	return request
}

var answers = map[string]string{
	contract.AnswerOnce:    "Yes, this once",
	contract.AnswerSession: "Yes, and grant it for this session",
	contract.AnswerAlways:  "Yes, and grant it always in this repository",
	contract.AnswerDeny:    "No",
}

func sentence(text string) string {
	if text == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}

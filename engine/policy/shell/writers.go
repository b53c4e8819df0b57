package shell

import (
	"path"
	"slices"
	"strings"
)

// writer says which of its arguments a well-known program writes to. Its lists are between spaces.
// It only lets rules see more: the sandbox, not this table, bounds what a program can write.
type writer struct {
	names    string // a verb is written as PROGRAM:VERB
	when     string // if set, the row applies only with one of these options
	unless   string // and never with one of these
	operands which  // those that it writes
	options  string // those whose value it writes
	removes  bool   // what it writes goes, with all that it holds
	into     bool   // the other operands land in what it writes, under their own names
}

// which picks among a program's operands.
type which int

const (
	none which = iota
	all
	first
	last
	allButLast
	leading     // those before any option
	afterDashes // those after "--"
)

const targetFolder = "-t --target-directory"

var writers = []writer{
	{names: "rm trash trash-put rimraf git:rm", operands: all, removes: true},
	{names: "rmdir unlink shred tee sponge touch truncate mkdir mkfifo chmod chown chgrp chattr setfacl fallocate dos2unix unix2dos", operands: all},
	{names: "cp ln install mv", options: targetFolder, into: true},
	{names: "cp ln install mv git:mv", unless: targetFolder, operands: last, into: true},
	{names: "mv git:mv", unless: targetFolder, operands: allButLast, removes: true},
	{names: "mv", when: targetFolder, operands: all},
	{names: "install", when: "-d --directory", operands: all},
	{names: "rsync scp", operands: last, into: true},
	{names: "rsync", when: "--remove-source-files", operands: all},
	{names: "dd", options: "of"},
	{names: "find", when: "-delete", operands: leading},
	{names: "find", when: "-delete", unless: "-name -iname -path -ipath -regex -iregex -empty", operands: leading, removes: true},
	{names: "find", options: "-fprint -fprint0 -fprintf -fls"},

	{names: "git:restore git:clean", unless: "-n --dry-run", operands: all},
	{names: "git:checkout git:stash", operands: afterDashes},
	{names: "git:clone git:init", operands: last},
	{names: "git:diff git:log git:show", options: "--output"},
	{names: "git:archive git:format-patch", options: "-o --output --output-directory"},

	{names: "sed gsed perl yq clang-format autopep8 yapf", when: "-i --in-place --inplace", operands: all},
	{names: "ruby", when: "-i", unless: "-I", operands: all},
	{names: "awk gawk", when: "-i --include", operands: all},
	{names: "gofmt gofumpt goimports shfmt prettier biome", when: "-w --write", operands: all},
	{names: "eslint stylelint ruff:check", when: "--fix", operands: all},
	{names: "black isort rustfmt ruff:format terraform:fmt tofu:fmt", unless: "--check -check --check-only --diff", operands: all},
	{names: "patch", unless: "--dry-run", operands: first, options: "-o --output -d --directory"},

	{names: "curl", options: "-o --output --output-dir -D --dump-header -c --cookie-jar"},
	{names: "wget", options: "-O --output-document -P --directory-prefix -o --output-file"},
	{names: "sort shuf iconv pandoc tree time cc c++ gcc g++ clang clang++ ld rustc", options: "-o --output --out-dir"},
	{names: "go:build go:test", options: "-o -coverprofile"},
	{names: "openssl", options: "-out -keyout"},
	{names: "ssh-keygen", when: "-t", options: "-f"},

	{names: "gzip gunzip bzip2 bunzip2 xz unxz zstd", unless: "-c --stdout -l --list -t --test", operands: all},
	{names: "tar", when: "-x --extract --get", options: "-C --directory"},
	{names: "tar", when: "-c --create -r --append -u --update --delete", unless: "-x", options: "-f --file"},
	{names: "unzip", options: "-d"},
	{names: "zip", operands: first},
}

// write is a use of a file that a command is known to change.
type write struct {
	Word
	removes bool
}

// writes returns the words that name what a command changes.
func writes(program string, args []Word) []write {
	if program == "tar" && len(args) > 0 && !IsOption(args[0].Text) { // as in `tar xf`
		args = slices.Concat([]Word{{Text: "-" + args[0].Text}}, args[1:])
	}
	var found []write
	for _, row := range writers {
		for _, name := range namesOf(program, row.names) {
			if own, ok := argumentsOf(name, program, args); ok && row.applies(own) {
				found = append(found, row.written(own)...)
			}
		}
	}
	return found
}

// namesOf returns the names of a table's row, unless none can be the program's.
func namesOf(program, names string) []string {
	if !strings.Contains(names, program) {
		return nil
	}
	return strings.Fields(names)
}

// argumentsOf reports whether a command is the PROGRAM:VERB:... that a table names, and returns what follows that.
// Options may come before a verb, each with a value or without.
func argumentsOf(name, program string, args []Word) ([]Word, bool) {
	head, verbs, _ := strings.Cut(name, ":")
	if head != program {
		return nil, false
	}
	for verb := range strings.FieldsFuncSeq(verbs, func(r rune) bool { return r == ':' }) {
		starts := operandStarts(args)
		at := slices.IndexFunc(starts, func(i int) bool { return args[i].Text == verb })
		if at < 0 {
			return nil, false
		}
		args = args[starts[at]+1:]
	}
	return args, true
}

// operandStarts returns each place at which the operands may start, when any option may take the next word.
func operandStarts(args []Word) []int {
	var starts []int
	for i, arg := range args {
		if IsOption(arg.Text) {
			continue
		}
		starts = append(starts, i)
		if i == 0 || !takesValue(args[i-1].Text) || args[i-1].Text == "--" {
			break
		}
	}
	return starts
}

func (w writer) applies(args []Word) bool {
	given := func(option string) bool { return hasOption(args, option) }
	return (w.when == "" || slices.ContainsFunc(strings.Fields(w.when), given)) && !slices.ContainsFunc(strings.Fields(w.unless), given)
}

func (w writer) written(args []Word) []write {
	targets := append(w.operands.of(args), valuesOf(args, w.options)...)
	var found []write
	for _, target := range targets {
		found = append(found, write{target, w.removes})
	}
	if !w.into || len(targets) != 1 {
		return found
	}
	for _, source := range all.of(args) {
		if name := path.Base(source.Text); source != targets[0] && !source.dynamic && name != ".." {
			landed := targets[0]
			landed.Text += "/" + name
			found = append(found, write{Word: landed})
		}
	}
	return found
}

func (w which) of(args []Word) []Word {
	var operands []Word
	dashed := false
	for i, arg := range args {
		switch {
		case !dashed && IsOption(arg.Text):
			if w == leading && !is("-H", "-L", "-P")(arg) {
				return operands
			}
			dashed = arg.Text == "--"
		case w == afterDashes && !dashed, i > 0 && leavesOut(args[i-1]) && takesValue(args[i-1].Text):
		default:
			operands = append(operands, arg)
		}
	}
	switch {
	case w == none || len(operands) == 0:
		return nil
	case w == first:
		return operands[:1]
	case w == last:
		return operands[len(operands)-1:]
	case w == allButLast:
		return operands[:len(operands)-1]
	}
	return operands
}

// valuesOf returns the values of some options, as in "-o x", "-ox", "-sLo x", "--output x" and "--output=x".
func valuesOf(args []Word, options string) []Word {
	var values []Word
	for option := range strings.FieldsSeq(options) {
		for i, arg := range args {
			rest, ok := afterOption(arg.Text, option)
			switch {
			case ok && rest != "":
				arg.Text = strings.TrimPrefix(rest, "=")
				values = append(values, arg)
			case ok && i+1 < len(args):
				values = append(values, args[i+1])
			}
		}
	}
	return values
}

// afterOption reports whether a word gives an option, and returns the rest of the word.
func afterOption(text, option string) (rest string, ok bool) {
	if len(option) != len("-o") || !IsOption(option) {
		rest, ok = strings.CutPrefix(text, option)
		return rest, ok && (rest == "" || rest[0] == '=')
	}
	if !IsOption(text) || text[1] == '-' {
		return "", false
	}
	before, rest, ok := strings.Cut(text[1:], option[1:])
	return rest, ok && !strings.ContainsAny(before, "/.=")
}

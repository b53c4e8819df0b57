package sources

import "os"

// ancestor is a process that a hook was started under.
type ancestor struct {
	ID   int    `json:"id"`
	Name string `json:"name"`
}

// ancestors returns the nearest few: a CLI runs its hooks through a shell or two.
func ancestors() []ancestor {
	var found []ancestor
	for id := os.Getppid(); id > 0 && len(found) < 4; {
		name, parent := inspect(id)
		if name == "" {
			break
		}
		found, id = append(found, ancestor{id, name}), parent
	}
	return found
}

// Alive reports whether a process that a source told of is still running.
func Alive(process int) bool {
	name, _ := inspect(process)
	return name != ""
}

func runs(process int, program string) bool {
	name, _ := inspect(process)
	return name != "" && name == program
}

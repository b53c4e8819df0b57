package sources

import (
	"fmt"
	"os"
	"strings"
)

// inspect returns a process's name and parent. The name is empty once it has ended.
func inspect(process int) (name string, parent int) {
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", process))
	stat := string(data)
	begin, end := strings.IndexByte(stat, '('), strings.LastIndexByte(stat, ')')
	if begin < 0 || end < begin {
		return "", 0
	}
	var state string
	if _, err := fmt.Sscan(stat[end+1:], &state, &parent); err != nil || state == "Z" {
		return "", 0
	}
	return stat[begin+1 : end], parent
}

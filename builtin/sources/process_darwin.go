package sources

import "golang.org/x/sys/unix"

// inspect returns a process's name and parent. The name is empty once it has ended.
func inspect(process int) (name string, parent int) {
	const zombie = 5
	info, err := unix.SysctlKinfoProc("kern.proc.pid", process)
	if err != nil || info.Proc.P_stat == zombie {
		return "", 0
	}
	return unix.ByteSliceToString(info.Proc.P_comm[:]), int(info.Eproc.Ppid)
}

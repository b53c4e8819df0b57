package sandbox

import (
	"fmt"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// forbidSockets keeps the calling thread from making network sockets, local
// sockets, or both. Landlock's own rules for the network miss UDP on most
// kernels, and Multipath TCP on all. A pair of connected sockets can always be made.
func forbidSockets(network, local bool) error {
	if !network && !local {
		return nil
	}
	var architecture uint32
	switch runtime.GOARCH {
	case "amd64":
		architecture = unix.AUDIT_ARCH_X86_64
	case "arm64":
		architecture = unix.AUDIT_ARCH_AARCH64
	case "riscv64":
		architecture = unix.AUDIT_ARCH_RISCV64
	default:
		return fmt.Errorf("without namespaces, the network cannot be closed on %s", runtime.GOARCH)
	}

	// Offsets in the kernel's struct seccomp_data.
	const numberAt, architectureAt, firstArgumentAt = 0, 4, 16
	const foreignCalls = 0x40000000 // x32, which numbers its calls differently
	load := func(offset uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
	}
	// when runs the next instruction only if the comparison holds; unless, only if not.
	when := func(comparison uint16, value uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | comparison | unix.BPF_K, K: value, Jf: 1}
	}
	unless := func(value uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: value, Jt: 1}
	}
	refuse := func(refused bool) unix.SockFilter {
		if refused {
			return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)}
		}
		return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW}
	}
	filter := []unix.SockFilter{
		load(architectureAt),
		unless(architecture), refuse(true),
		load(numberAt),
		when(unix.BPF_JGE, foreignCalls), refuse(true),
		when(unix.BPF_JEQ, unix.SYS_IO_URING_SETUP), refuse(true), // it makes sockets without this call
		unless(unix.SYS_SOCKET), refuse(false),
		load(firstArgumentAt),
		when(unix.BPF_JEQ, unix.AF_UNIX), refuse(local),
		refuse(network),
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return fmt.Errorf("seccomp: %w", errno)
	}
	return nil
}

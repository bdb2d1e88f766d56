package sandbox

import (
	"encoding/binary"
	"os"
	"runtime"

	"golang.org/x/sys/unix"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/failure"
)

// An ioctlCall is one way to call ioctl. A 64-bit kernel has one for each kind of program that it runs.
type ioctlCall struct{ arch, number uint32 }

func ioctlCalls() []ioctlCall {
	const x32 = 0x40000000
	switch runtime.GOARCH {
	case "amd64", "386":
		return []ioctlCall{{unix.AUDIT_ARCH_X86_64, 16}, {unix.AUDIT_ARCH_X86_64, x32 | 514}, {unix.AUDIT_ARCH_I386, 54}}
	case "arm64", "arm":
		return []ioctlCall{{unix.AUDIT_ARCH_AARCH64, 29}, {unix.AUDIT_ARCH_ARM, 54}}
	case "riscv64":
		return []ioctlCall{{unix.AUDIT_ARCH_RISCV64, 29}, {unix.AUDIT_ARCH_RISCV32, 29}}
	}
	return nil
}

// terminalFilter returns a seccomp program that refuses the two ioctls which
// type into a terminal, for the user's shell to run afterwards. Bubblewrap's
// --new-session would do that too, but leaves an interactive agent without
// Ctrl-C, window size changes and /dev/tty.
func terminalFilter() (*os.File, error) {
	calls := ioctlCalls()
	if calls == nil {
		return nil, failure.New(governor.CodeFailed, "run `files serve` as another user instead", "the command did not run: the sandbox does not support %s", runtime.GOARCH)
	}
	// Offsets in seccomp_data. The kernel reads only the low half of an ioctl's request, and so do we.
	const number, arch, request = 0, 4, 24
	load := func(offset uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
	}
	skipUnless := func(value uint32, skip uint8) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: value, Jf: skip}
	}
	refuse := unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)}
	var program []unix.SockFilter
	for _, call := range calls {
		program = append(program,
			load(arch), skipUnless(call.arch, 7),
			load(number), skipUnless(call.number, 5),
			load(request), skipUnless(unix.TIOCSTI, 1), refuse, skipUnless(unix.TIOCLINUX, 1), refuse,
		)
	}
	program = append(program, unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW})

	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer w.Close()
	return r, binary.Write(w, binary.NativeEndian, program) // far less than a pipe holds
}

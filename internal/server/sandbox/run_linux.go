package sandbox

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/server/client"
)

// The descriptors that bubblewrap inherits.
const (
	reportFD = 3 + iota // Enter says on it that the sandbox stands
	filterFD
)

// Run runs the command and returns its exit status, or 128 plus the signal that
// ended it. An error means that it did not run. Run takes over the process's
// termination signals, and passes them on.
func Run(spec Spec) (status int, err error) {
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	program, err := exec.LookPath(spec.Command[0])
	if err != nil {
		return 0, failure.New(governor.CodeMissing, "name a program on your PATH, or give its path", "cannot run %q: %v", spec.Command[0], errors.Unwrap(err))
	}
	for _, root := range spec.Edit {
		release, err := holdTrash(root, spec.Home.StateDir)
		if err != nil {
			return 0, failure.New(governor.CodeFailed, "check that the root is there, and that you can write in it", "the command did not run: %v", err)
		}
		defer release()
	}
	view, err := plan(spec, self, program)
	if err != nil {
		return 0, err
	}
	bwrap, err := exec.LookPath("bwrap")
	if err != nil {
		return 0, failure.New(governor.CodeFailed, "install the package bubblewrap, as with `sudo apt install bubblewrap` or `sudo dnf install bubblewrap`",
			"the command did not run: the sandbox needs bwrap, which is not on your PATH")
	}
	// Under nohup, a hang-up is to stay ignored.
	nohup := signal.Ignored(unix.SIGHUP)
	cmd := exec.Command(bwrap, slices.Concat(
		[]string{"--unshare-pid", "--unshare-ipc", "--cap-drop", "ALL", "--die-with-parent", "--seccomp", strconv.Itoa(filterFD)},
		view.arguments(), []string{"--chdir", paths.Real(spec.Dir), "--", self},
		spec.Entry, []string{strconv.FormatBool(nohup), program}, spec.Command,
	)...)
	// Secrets go by the environment, since anyone can read arguments.
	cmd.Env = slices.Concat(withoutReviewToken(os.Environ()), []string{"TMPDIR=" + view.temp}, spec.Env)
	cmd.Stdin = readOnly(spec.Stdin)
	cmd.Stdout = spec.Stdout
	cmd.Stderr = spec.Stderr
	return supervise(cmd, signalsToRelay(nohup))
}

// withoutReviewToken drops the token with which the command could approve its own requests.
func withoutReviewToken(env []string) []string {
	return slices.DeleteFunc(env, func(v string) bool { return strings.HasPrefix(v, client.ReviewTokenVar+"=") })
}

// readOnly puts a pipe in place of a file or directory, which could be opened
// again through /proc on its own, writable, mount.
func readOnly(stdin *os.File) io.Reader {
	if info, err := stdin.Stat(); err == nil && (info.Mode().IsRegular() || info.IsDir()) {
		return struct{ io.Reader }{stdin}
	}
	return stdin
}

func signalsToRelay(nohup bool) []os.Signal {
	signals := []os.Signal{unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGUSR1, unix.SIGUSR2}
	if !nohup {
		signals = append(signals, unix.SIGHUP)
	}
	return signals
}

func supervise(cmd *exec.Cmd, relayed []os.Signal) (int, error) {
	filter, err := terminalFilter()
	if err != nil {
		return 0, err
	}
	defer filter.Close()
	report, theirs, err := reportSockets()
	if err != nil {
		return 0, err
	}
	defer report.Close()
	cmd.ExtraFiles = []*os.File{theirs, filter}
	// On a terminal the command stays in our job, so that it can be resized,
	// interrupted and suspended. Elsewhere it hears only what we pass on.
	hasTerminal, _ := terminal()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: !hasTerminal}

	// --die-with-parent watches the thread that started bubblewrap, not the process.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	// Bubblewrap inherits the ignoring. Otherwise Ctrl-C would end it, and with it the command, unasked.
	signals := make(chan os.Signal, len(relayed))
	signal.Ignore(relayed...)
	err = cmd.Start()
	signal.Notify(signals, relayed...)
	defer func() { signal.Stop(signals); close(signals) }()
	theirs.Close()
	if err != nil {
		return 0, failure.New(governor.CodeFailed, "reinstall bubblewrap", "the command did not run: %v", err)
	}

	command := awaitReport(report)
	if command != nil {
		go relay(signals, command)
	}
	err = cmd.Wait()
	if command == nil || cmd.ProcessState == nil {
		return 0, failure.New(governor.CodeFailed, "bubblewrap needs user namespaces, which a container or a security policy may forbid. "+
			"On Ubuntu, AppArmor does: enable the profile bwrap-userns-restrict from the package apparmor-profiles. "+
			"`files serve` as another user works without them",
			"the command did not run: the sandbox could not start (%v)", err)
	}
	if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal()), nil
	}
	return cmd.ProcessState.ExitCode(), nil
}

func relay(signals <-chan os.Signal, command *os.Process) {
	for sig := range signals {
		// What was typed at the terminal has reached the command already.
		if _, foreground := terminal(); !foreground || sig != unix.SIGINT && sig != unix.SIGQUIT {
			_ = command.Signal(sig) // it may have just ended
		}
	}
}

// terminal reports whether this process has a controlling terminal, and is in its foreground job.
func terminal() (has, foreground bool) {
	tty, err := os.Open("/dev/tty")
	if err != nil {
		return false, false
	}
	defer tty.Close()
	group, err := unix.IoctlGetUint32(int(tty.Fd()), unix.TIOCGPGRP)
	return true, err == nil && int(group) == unix.Getpgrp()
}

// reportSockets returns a pair on which the kernel tells us who wrote, by the
// process id that the writer has outside its sandbox.
func reportSockets() (ours, theirs *os.File, err error) {
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	ours = os.NewFile(uintptr(fds[0]), "report")
	theirs = os.NewFile(uintptr(fds[1]), "report")
	return ours, theirs, unix.SetsockoptInt(fds[0], unix.SOL_SOCKET, unix.SO_PASSCRED, 1)
}

// awaitReport returns the process that becomes the command, or nil if the sandbox ended before there was one.
func awaitReport(report *os.File) *os.Process {
	control := make([]byte, unix.CmsgSpace(unix.SizeofUcred))
	n, size, _, _, err := unix.Recvmsg(int(report.Fd()), make([]byte, 1), control, 0)
	if errors.Is(err, unix.EINTR) {
		return awaitReport(report)
	} else if err != nil || n == 0 {
		return nil
	}
	messages, err := unix.ParseSocketControlMessage(control[:size])
	if err != nil || len(messages) == 0 {
		return nil
	}
	sender, err := unix.ParseUnixCredentials(&messages[0])
	if err != nil {
		return nil
	}
	process, _ := os.FindProcess(int(sender.Pid)) // never fails on Linux
	return process
}

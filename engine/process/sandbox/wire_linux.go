package sandbox

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"

	"golang.org/x/sys/unix"
)

// request asks a keeper to start a program.
type request struct {
	Path, Dir string
	Args, Env []byte // joined by NULs; bytes, as JSON would change text that is not UTF-8
	Guards    []string
	Sockets   []string // to cover up
}

// reply is a keeper's answer to a plan or a request, or its news of a program's end.
type reply struct {
	Error   string
	Code    int
	Lingers bool // the program left others of its group running
}

func newRequest(cmd *exec.Cmd, dir string, guards []string) (request, error) {
	if strings.ContainsRune(strings.Join(cmd.Args, "")+strings.Join(cmd.Env, ""), 0) {
		return request{}, errors.New("an argument or a variable holds a NUL byte")
	}
	return request{Path: cmd.Path, Dir: dir, Args: pack(cmd.Args), Env: pack(cmd.Environ()), Guards: guards, Sockets: outsideSockets()}, nil
}

func pack(list []string) []byte { return []byte(strings.Join(list, "\x00")) }

func unpack(list []byte) []string { return strings.Split(string(list), "\x00") }

// exchange sends a message, and returns the error that the keeper answers with.
func exchange[Message *Plan | request](line io.Writer, replies *json.Decoder, message Message) error {
	var answer reply
	if json.NewEncoder(line).Encode(message) != nil || replies.Decode(&answer) != nil {
		return errors.New("the sandbox's keeper has ended")
	}
	if answer.Error != "" {
		return errors.New(answer.Error)
	}
	return nil
}

// answer is the other half of exchange.
func answer(line io.Writer, err error) {
	var message reply
	if err != nil {
		message.Error = err.Error()
	}
	_ = json.NewEncoder(line).Encode(message)
}

// socketPair returns an end whose reads Close can interrupt, and an end to give away.
func socketPair() (ours, theirs *os.File, err error) {
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	return os.NewFile(uintptr(fds[0]), "cell"), os.NewFile(uintptr(fds[1]), "cell"), nil
}

// filesPerRequest is a request's line, and its program's three streams.
const filesPerRequest = 4

func sendFiles(socket *os.File, files ...*os.File) error {
	var fds []int
	for _, file := range files {
		fds = append(fds, int(file.Fd()))
	}
	raw, err := socket.SyscallConn()
	if err != nil {
		return err
	}
	var sendErr error
	err = raw.Write(func(fd uintptr) bool {
		sendErr = unix.Sendmsg(int(fd), []byte{0}, unix.UnixRights(fds...), nil, unix.MSG_NOSIGNAL)
		return !errors.Is(sendErr, unix.EAGAIN)
	})
	return errors.Join(err, sendErr)
}

func receiveFiles(socket *os.File) ([]int, error) {
	raw, err := socket.SyscallConn()
	if err != nil {
		return nil, err
	}
	control := make([]byte, unix.CmsgSpace(4*filesPerRequest))
	size := 0
	err = raw.Read(func(fd uintptr) bool {
		var err error
		_, size, _, _, err = unix.Recvmsg(int(fd), []byte{0}, control, unix.MSG_CMSG_CLOEXEC)
		return !errors.Is(err, unix.EAGAIN)
	})
	messages, _ := unix.ParseSocketControlMessage(control[:max(size, 0)])
	if err != nil || len(messages) != 1 {
		return nil, io.EOF
	}
	return unix.ParseUnixRights(&messages[0])
}

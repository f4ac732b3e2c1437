package bridge

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

const maxMessageBytes = 64 << 20

var errTooLarge = fmt.Errorf("a message is larger than the limit of %d MiB", maxMessageBytes>>20)

// lines is a connection over stdio. It passes over lines that are no messages, as agents do, where go-sdk's would end.
type lines struct {
	in *bufio.Scanner
	// noise gets the lines that are passed over.
	noise  io.Writer
	unread []jsonrpc.Message

	writing sync.Mutex
	out     io.Writer
}

func newLines(in io.Reader, out, noise io.Writer) *lines {
	scanner := bufio.NewScanner(in)
	scanner.Buffer(nil, maxMessageBytes)
	return &lines{in: scanner, out: out, noise: noise}
}

func (l *lines) Read(context.Context) (jsonrpc.Message, error) {
	for len(l.unread) == 0 {
		if !l.in.Scan() {
			if errors.Is(l.in.Err(), bufio.ErrTooLong) {
				return nil, errTooLarge
			}
			return nil, cmp.Or(l.in.Err(), io.EOF)
		}
		eachMessage(l.in.Bytes(), func(message jsonrpc.Message, _ []byte) { l.unread = append(l.unread, message) })
		if len(l.unread) == 0 {
			fmt.Fprintf(l.noise, "%s\n", l.in.Bytes())
		}
	}
	message := l.unread[0]
	l.unread[0], l.unread = nil, l.unread[1:]
	return message, nil
}

func (l *lines) Write(_ context.Context, message jsonrpc.Message) error {
	data, err := encodeMessage(message)
	if err != nil {
		return err
	}
	l.writing.Lock()
	defer l.writing.Unlock()
	_, err = l.out.Write(append(data, '\n'))
	return err
}

func (*lines) Close() error      { return nil }
func (*lines) SessionID() string { return "" }

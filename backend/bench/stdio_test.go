package bench

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os/exec"
)

// stdioClient talks to a server that it has started, one request at a time.
type stdioClient struct {
	command *exec.Cmd
	input   io.WriteCloser
	output  *bufio.Reader
	// reply is the latest.
	reply []byte
}

// listOverStdio starts a server as an agent would, and returns once it has listed its tools.
func listOverStdio(command *exec.Cmd) (*stdioClient, error) {
	input, inputErr := command.StdinPipe()
	output, outputErr := command.StdoutPipe()
	if err := errors.Join(inputErr, outputErr, command.Start()); err != nil {
		return nil, err
	}
	c := &stdioClient{command: command, input: input, output: bufio.NewReaderSize(output, 64<<10)}
	if err := c.ask(initialize, `"serverInfo"`); err != nil {
		return nil, err
	}
	return c, c.ask(initialized+"\n"+listTools, `echo"`)
}

// ask sends messages, and checks that the next reply holds a text. It passes over notifications.
func (c *stdioClient) ask(messages, want string) error {
	_, err := io.WriteString(c.input, messages+"\n")
	for err == nil {
		if err = c.readLine(); bytes.Contains(c.reply, []byte(want)) {
			return err
		} else if !bytes.Contains(c.reply, []byte(`"notifications/`)) {
			return errors.Join(err, fmt.Errorf("want %.100s, got %.1000s", want, c.reply))
		}
	}
	return err
}

func (c *stdioClient) readLine() error {
	for c.reply = c.reply[:0]; ; {
		part, err := c.output.ReadSlice('\n')
		if c.reply = append(c.reply, part...); !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}

func (c *stdioClient) Close() error { return errors.Join(c.input.Close(), c.command.Wait()) }

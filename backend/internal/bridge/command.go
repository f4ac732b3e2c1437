package bridge

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"loadout/internal/credential"
	"loadout/internal/sandbox"
)

var (
	errNotStarted = errors.New("its command could not be started")
	errEnded      = errors.New("its command ended")
)

// command is the connection to a stdio server that runs on this host.
type command struct {
	*lines
	process *sandbox.Process
	// output has the end of its stderr, and of whatever else it wrote that is no message.
	output *credential.Tail
	// log takes the same to the editor, which keeps it in a file.
	log *credential.Lines
}

func startCommand(server *Server, stderr io.Writer) (*command, error) {
	output, log := credential.NewTail(&server.Connection), credential.NewLines(&server.Connection, stderr)
	logged := io.MultiWriter(output, log)
	process, err := server.Start(logged)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errNotStarted, err)
	}
	return &command{newLines(process.Stdout, unfailing{process.Stdin}, logged), process, output, log}, nil
}

// unfailing is for a pipe whose closing is no news: a command's end is reported by Read, with its cause.
type unfailing struct{ io.Writer }

func (u unfailing) Write(p []byte) (int, error) {
	_, _ = u.Writer.Write(p)
	return len(p), nil
}

func (c *command) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.lines.Read(ctx)
	if err == nil || errors.Is(err, errTooLarge) {
		return message, err
	}
	c.process.Stop() // It may have closed its stdout, and no more.
	if output := c.output.String(); output != "" {
		return nil, fmt.Errorf("%w (%s) after writing:\n%s", errEnded, c.process.Status(), output)
	}
	return nil, fmt.Errorf("%w (%s)", errEnded, c.process.Status())
}

func (c *command) Close() error {
	c.process.Stop()
	c.log.Flush()
	return nil
}

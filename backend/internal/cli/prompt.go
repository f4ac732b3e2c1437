package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// prompter asks questions on a terminal, and reads the answers in silence from anything else.
type prompter struct {
	lines *bufio.Reader
	// terminal is nil unless a person is there to answer.
	terminal *os.File
	out      io.Writer
}

func newPrompter(cmd *cobra.Command) prompter {
	p := prompter{lines: bufio.NewReader(cmd.InOrStdin()), out: cmd.ErrOrStderr()}
	if file, ok := cmd.InOrStdin().(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		p.terminal = file
	}
	return p
}

// isAttended reports whether a person is there to see a question that they did not expect, and to answer it.
func (p prompter) isAttended() bool {
	return p.terminal != nil && p.isWatched()
}

// isWatched reports whether a person sees the questions, also while standard input is a pipe.
func (p prompter) isWatched() bool {
	screen, isFile := p.out.(*os.File)
	return isFile && term.IsTerminal(int(screen.Fd()))
}

// isPiped reports whether standard input is no terminal, and holds anything. It waits until it knows.
func (p prompter) isPiped() bool {
	if p.terminal != nil {
		return false
	}
	_, err := p.lines.Peek(1)
	return err == nil
}

func (p prompter) ask(question string) (string, error) {
	if p.terminal != nil {
		fmt.Fprint(p.out, safe(question)+" ")
	}
	line, err := p.lines.ReadString('\n')
	if err != nil && line == "" {
		return "", fmt.Errorf("standard input has no answer to %q", question)
	}
	return strings.TrimRight(line, "\r\n"), nil
}

// errCancelled is Ctrl-C or Ctrl-D at a prompt that sends no signal.
var errCancelled = errors.New("cancelled")

// askSecret does not echo. The terminal is raw meanwhile, so that Ctrl-C cannot leave it without its echo.
func (p prompter) askSecret(question string) (answer string, err error) {
	if p.terminal == nil {
		return p.ask(question)
	}
	state, err := term.MakeRaw(int(p.terminal.Fd()))
	if err != nil {
		return "", fmt.Errorf("turn off the terminal's echo: %w", err)
	}
	defer func() { err = errors.Join(err, term.Restore(int(p.terminal.Fd()), state)) }()
	answer, err = term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{byteByByte{p.lines}, p.out}, "").ReadPassword(question + " ")
	if rest, _ := p.lines.Peek(p.lines.Buffered()); err == nil && len(bytes.TrimSpace(rest)) > 0 {
		return "", errors.New("what you pasted has several lines: give it on standard input, with < FILE")
	}
	if errors.Is(err, io.EOF) {
		fmt.Fprint(p.out, "\r\n")
		err = errCancelled
	}
	return answer, err
}

// byteByByte keeps a reader of one line from swallowing the next.
type byteByByte struct{ io.Reader }

func (r byteByByte) Read(p []byte) (int, error) { return r.Reader.Read(p[:min(len(p), 1)]) }

// confirm asks a person, to whom Enter means yes. A script has said yes by running the command.
func (p prompter) confirm(question string) (bool, error) {
	if p.terminal == nil {
		return true, nil
	}
	answer, err := p.ask(question + " [Y/n]")
	return err == nil && (strings.TrimSpace(answer) == "" || isYes(answer)), err
}

// agree is confirm for a step without which nothing is saved. It returns errDeclined for a no.
func (p prompter) agree(question string) error {
	if agreed, err := p.confirm(question); !agreed {
		return cmp.Or(err, errDeclined)
	}
	return nil
}

// insist is agree for what cannot be taken back. Neither Enter nor a script will do.
func (p prompter) insist(question string) error {
	if p.terminal == nil {
		return usagef("%s There is no terminal to answer on, so pass --yes", question)
	}
	answer, err := p.ask(question + " [y/N]")
	if err == nil && !isYes(answer) {
		return errDeclined
	}
	return err
}

func isYes(answer string) bool {
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer)))
}

// errDeclined is a person's no to a question.
var errDeclined = errors.New("nothing was saved")

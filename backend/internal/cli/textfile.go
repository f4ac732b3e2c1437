package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	"loadout/internal/model"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// onePath checks the arguments of a command that reads a file or a folder.
func onePath(cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return usagef("give one argument: %s", cmd.UseLine())
	}
	return nil
}

// readNamed reads the file that the command line names, or for "-" standard input.
func readNamed(cmd *cobra.Command, name string, limit int) (string, error) {
	source := cmd.InOrStdin()
	if name == "-" {
		name = "stdin"
	} else {
		file, err := os.Open(name)
		if err != nil {
			return "", err
		}
		defer file.Close()
		source = file
	}
	text, err := readText(source, limit)
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	number := 0
	for line := range strings.Lines(text) {
		if number++; !model.IsText(line) { // JSON would replace the bytes in silence.
			return "", fmt.Errorf("%s:%d: the file must be UTF-8 text; save it as UTF-8", name, number)
		}
	}
	return text, nil
}

// readText reads UTF-8, or the UTF-16 that Windows tools write.
func readText(r io.Reader, limit int) (string, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), int64(limit)+1))
	if len(data) > limit {
		return "", fmt.Errorf("it is larger than the limit of %d MiB", limit>>20)
	}
	return string(data), err
}

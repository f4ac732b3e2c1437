package cli

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// stream returns a function that prints things as they come: with --json one to a line, and otherwise as one table,
// whose columns widen when they must.
func (l listing[T]) stream(cmd *cobra.Command) func([]T) error {
	w := cmd.OutOrStdout()
	if wantsJSON(cmd) {
		return func(items []T) error {
			for _, item := range items {
				text, err := json.Marshal(item)
				if err == nil {
					_, err = fmt.Fprintln(w, safeJSON(text))
				}
				if err != nil {
					return err
				}
			}
			return nil
		}
	}
	rows := [][]string{strings.Fields(l.header)}
	var widths columns
	return func(items []T) error {
		if len(items) == 0 { // The header waits for the first row, which gives the columns their widths.
			return nil
		}
		for i := range items {
			rows = append(rows, l.row(&items[i]))
		}
		_, err := fmt.Fprint(w, widths.align(rows))
		rows = nil
		return err
	}
}

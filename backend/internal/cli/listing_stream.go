package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"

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
	widths := make([]int, len(rows[0]))
	return func(items []T) error {
		if len(items) == 0 { // The header waits for the first row, which gives the columns their widths.
			return nil
		}
		for i := range items {
			rows = append(rows, l.row(&items[i]))
		}
		_, err := fmt.Fprint(w, aligned(rows, widths))
		rows = nil
		return err
	}
}

// aligned lays rows out in columns of at least some widths, which it raises to fit.
func aligned(rows [][]string, widths []int) string {
	for _, row := range rows {
		for i, cell := range row {
			row[i] = safe(cmp.Or(cell, "-"))
			widths[i] = max(widths[i], utf8.RuneCountInString(row[i]))
		}
	}
	var text strings.Builder
	for _, row := range rows {
		last := len(row) - 1
		for i, cell := range row[:last] {
			fmt.Fprintf(&text, "%-*s  ", widths[i], cell)
		}
		text.WriteString(row[last] + "\n")
	}
	return text.String()
}

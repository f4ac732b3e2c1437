package cli

import (
	"encoding/csv"
	"io"
	"regexp"
	"strings"
)

// sheetTime is RFC 3339 with a fixed width, so that it sorts as text.
const sheetTime = "2006-01-02T15:04:05.000Z07:00"

// sheet describes the CSV of one kind of thing.
type sheet[T any] struct {
	// header has the columns' titles, between spaces.
	header string
	row    func(*T) []string
}

// stream returns a function that writes things as they come. Its first call also writes the header.
func (s sheet[T]) stream(w io.Writer) func([]T) error {
	out, rows := csv.NewWriter(w), [][]string{strings.Fields(s.header)}
	return func(items []T) error {
		for i := range items {
			row := s.row(&items[i])
			for column, cell := range row {
				row[column] = sheetText(cell)
			}
			rows = append(rows, row)
		}
		err := out.WriteAll(rows)
		rows = nil
		return err
	}
}

// formulaStart matches where a spreadsheet could begin a formula. In many locales a semicolon starts a new cell,
// whatever the quotes say.
var formulaStart = regexp.MustCompile(`(^|;)([\pZ"]*[-=+@－＝＋＠])`)

// notText matches a name that a spreadsheet could take for a number, a date or a truth value.
var notText = regexp.MustCompile(`(?i)^ *([.,$(]?\d|(true|false) *$)`)

// sheetName keeps a spreadsheet from changing a name that an MCP server has chosen.
func sheetName(name string) string {
	if notText.MatchString(name) {
		return "'" + name
	}
	return name
}

// sheetText keeps a cell from acting as a formula in a spreadsheet, or as a command to a terminal.
func sheetText(cell string) string { return formulaStart.ReplaceAllString(safe(cell), "$1'$2") }

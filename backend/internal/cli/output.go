package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"loadout/internal/model"
)

func withJSON(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().Bool("json", false, "print JSON, for programs")
	return cmd
}

func wantsJSON(cmd *cobra.Command) bool {
	wanted, _ := cmd.Flags().GetBool("json") // Not every command has the flag.
	return wanted
}

// show prints a command's result: as JSON with --json, and otherwise for people.
func show(cmd *cobra.Command, result any, forPeople func(printer)) error {
	if wantsJSON(cmd) {
		return writeJSON(cmd.OutOrStdout(), result)
	}
	forPeople(printer{cmd.OutOrStdout()})
	return nil
}

func writeJSON(w io.Writer, value any) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(w, safeJSON(text))
	return err
}

// safeJSON returns JSON with the same meaning that a terminal only shows.
func safeJSON(text []byte) string {
	return escape(string(text), func(r rune) string {
		if r == '\n' {
			return "\n"
		}
		if high, low := utf16.EncodeRune(r); utf16.RuneLen(r) == 2 {
			return fmt.Sprintf(`\u%04x\u%04x`, high, low)
		}
		return fmt.Sprintf(`\u%04x`, r)
	})
}

// escape spells out the characters that a terminal would obey, not show.
func escape(text string, replacement func(rune) string) string {
	var escaped strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			escaped.WriteRune(r)
		} else {
			escaped.WriteString(replacement(r))
		}
	}
	return escaped.String()
}

func safe(text string) string {
	return escape(text, func(r rune) string { return strings.Trim(strconv.QuoteRune(r), "'") })
}

// printer writes for people. Much of what it prints comes from other users and from MCP servers,
// so none of it can move the cursor, start a line or add a column.
type printer struct{ w io.Writer }

// stderr prints what is no part of a command's result.
func stderr(cmd *cobra.Command) printer { return printer{cmd.ErrOrStderr()} }

func (p printer) linef(format string, args ...any) {
	fmt.Fprintln(p.w, safe(fmt.Sprintf(format, args...)))
}

func (p printer) sayf(format string, args ...any) { p.linef("loadout: "+format, args...) }

// paragraph prints text that may have several lines. All but the first are indented, so none can pass for ours.
func (p printer) paragraph(text string) {
	indent := ""
	for line := range strings.Lines(text) {
		p.linef("%s%s", indent, strings.TrimSpace(line))
		indent = "  "
	}
}

// table aligns rows in columns.
func (p printer) table(rows ...[]string) { fmt.Fprint(p.w, new(columns).align(rows)) }

// columns holds the width of each column of a table.
type columns []int

// align lays rows out, and first widens the columns to fit them.
func (c *columns) align(rows [][]string) string {
	cell := func(text string) string { return safe(cmp.Or(text, "-")) }
	for _, row := range rows {
		for i, text := range row {
			if i == len(*c) {
				*c = append(*c, 0)
			}
			(*c)[i] = max((*c)[i], utf8.RuneCountInString(cell(text)))
		}
	}
	var lines strings.Builder
	for _, row := range rows {
		last := len(row) - 1
		for i, text := range row[:last] {
			fmt.Fprintf(&lines, "%-*s  ", (*c)[i], cell(text))
		}
		lines.WriteString(cell(row[last]) + "\n")
	}
	return lines.String()
}

func (p printer) reasons(subject string, reasons []model.Reason) {
	for _, reason := range reasons {
		p.linef("  %s (%s): %s", subject, reason.Code, reason.Message)
		p.remedy("    ", reason.Remedy, reason.Fix)
	}
}

// remedy gives a command a line of its own, to be pasted.
func (p printer) remedy(indent, remedy string, fix model.Fix) {
	if advice := cmp.Or(fix.Advice, remedy); advice != "" {
		p.linef("%s%s", indent, advice)
	}
	if fix.Command != "" {
		p.linef("%s  %s", indent, fix.Command)
	}
}

func (p printer) warnings(warnings []model.Warning) {
	for _, warning := range warnings {
		p.linef("  warning: %s: %s", warning.Field, warning.Message)
		p.remedy("  ", "", model.Fix{Command: warning.Command})
	}
}

func isSignIn(reason model.Reason) bool { return reason.Code == model.SignInRequired }

func needOf(required bool) string {
	if required {
		return "required"
	}
	return "additional"
}

// originOf names the server that a ref resolved to.
func originOf(server *model.ResolvedServer) string {
	if server.Package != "" {
		return fmt.Sprintf("%s (package %s %s)", server.Name, server.Package, server.Version)
	}
	return fmt.Sprintf("%s (%s)", server.Name, server.Scope)
}

func localTime(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }

// shorten cuts text to one line of a table.
func shorten(text string) string {
	const width = 70
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > width {
		return string(runes[:width-1]) + "…"
	}
	return string(runes)
}

// narrator prints what a command does on its way. With --json, standard output is for the result alone.
func narrator(cmd *cobra.Command) printer {
	if wantsJSON(cmd) {
		return stderr(cmd)
	}
	return printer{cmd.OutOrStdout()}
}

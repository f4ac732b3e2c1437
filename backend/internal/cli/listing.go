package cli

import (
	"cmp"
	"context"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"loadout/internal/client"
	"loadout/internal/model"
)

// noun returns a command that holds the verbs for one kind of thing. By itself, it lists them.
func noun(use, short string, list func() *cobra.Command, verbs ...*cobra.Command) *cobra.Command {
	cmd := list()
	cmd.Use, cmd.Short, cmd.Aliases, cmd.Long = use, short, nil, ""
	cmd.AddCommand(list())
	cmd.AddCommand(verbs...)
	for _, verb := range verbs {
		first, _, _ := strings.Cut(verb.Example, "\n")
		cmd.Example += "\n" + first
	}
	return cmd
}

// fetcher lists things of one kind.
type fetcher[T any] func(context.Context, *client.Client) ([]T, error)

// listing describes the table of one kind of thing.
type listing[T any] struct {
	// none is said when there are none.
	none string
	// header has the columns' titles, between spaces.
	header string
	row    func(*T) []string
}

// command completes a "list" command.
func (l listing[T]) command(short, example string, fetch fetcher[T]) *cobra.Command {
	return withJSON(&cobra.Command{
		Use: "list", Aliases: []string{"ls"}, Short: short, Example: example,
		Args: cobra.NoArgs, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: withAPI(func(cmd *cobra.Command, _ []string, api *client.Client) error {
			items, err := fetch(cmd.Context(), api)
			if err != nil {
				return err
			}
			return l.show(cmd, items)
		}),
	})
}

func (l listing[T]) show(cmd *cobra.Command, items []T) error {
	return show(cmd, model.Page[T]{Items: items}, func(out printer) { l.print(cmd, out, items) })
}

// limitFlag adds --limit, for a list that has the newest first.
func limitFlag(cmd *cobra.Command, limit *uint16) {
	cmd.Flags().Uint16Var(limit, "limit", 50, "list at most this `number`, or all with 0")
}

// showNewest is show for items that --limit may have cut short.
func (l listing[T]) showNewest(cmd *cobra.Command, items []T, limit uint16) error {
	if limit > 0 && len(items) == int(limit) {
		defer stderr(cmd).linef("These are the newest %d. Pass --limit 0 for all.", limit)
	}
	return l.show(cmd, items)
}

func (l listing[T]) print(cmd *cobra.Command, out printer, items []T) {
	if len(items) == 0 { // As gh does, so that a pipe gets no line to take for a thing.
		stderr(cmd).linef("%s", l.none)
		return
	}
	rows := [][]string{strings.Fields(l.header)}
	for i := range items {
		rows = append(rows, l.row(&items[i]))
	}
	out.table(rows...)
}

// completion offers the first column of what fetch lists.
func (l listing[T]) completion(fetch fetcher[T]) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
		ctx, cancel := context.WithTimeout(cmd.Context(), 2*time.Second)
		defer cancel()
		var names []cobra.Completion
		cmd.SetErr(io.Discard) // Completion has nowhere to show an error, or to ask for a confirmation.
		_ = settleProject(cmd)
		if api, err := apiClient(cmd); err == nil {
			items, _ := fetch(ctx, api)
			for i := range items {
				names = append(names, safe(l.row(&items[i])[0]))
			}
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
}

// verb completes a command that acts on the one thing that its argument names.
func verb(cmd *cobra.Command, run func(cmd *cobra.Command, api *client.Client, name string) error) *cobra.Command {
	cmd.Args = oneName
	if cmd.ValidArgsFunction == nil {
		cmd.ValidArgsFunction = cobra.NoFileCompletions
	}
	cmd.RunE = withAPI(func(cmd *cobra.Command, args []string, api *client.Client) error {
		return run(cmd, api, args[0])
	})
	return withJSON(cmd)
}

// oneName checks that a command has one argument. It quotes no extra one, since that may be a secret's value.
func oneName(cmd *cobra.Command, args []string) error {
	if len(args) != 1 || strings.Trim(args[0], ".") == "" {
		return usagef("give one argument: %s", cmd.UseLine())
	}
	return nil
}

// details prints the fields that have a value. They come as a title and then its value.
func (p printer) details(fields ...string) {
	var rows [][]string
	for ; len(fields) > 1; fields = fields[2:] {
		if fields[1] != "" {
			rows = append(rows, fields[:2])
		}
	}
	p.table(rows...)
}

// either chooses between two words.
func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

// pathOf spells a place for a table.
func pathOf(place model.Place) string {
	return cmp.Or(strings.TrimSuffix(place.Project+"/"+place.Environment, "/"), "installation")
}

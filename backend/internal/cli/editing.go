package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"loadout/internal/client"
	"loadout/internal/model"
)

// attempts is how often a save is tried that others' changes overtake.
const attempts = 3

func withYes(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolP("yes", "y", false, "do not ask")
	return cmd
}

func saidYes(cmd *cobra.Command) bool {
	yes, _ := cmd.Flags().GetBool("yes") // Not every command has the flag.
	return yes
}

// submit sends a write. A person is asked first if it sends a secret somewhere new, or breaks launches.
// A script has agreed by running the command, and is told afterwards.
func submit[T any](cmd *cobra.Command, write client.Write[T]) (*T, error) {
	if prompt := newPrompter(cmd); prompt.terminal != nil && !saidYes(cmd) {
		return review(cmd.Context(), prompt, write, "")
	}
	return write.Send(cmd.Context())
}

// submitAgreed sends a write that cannot be taken back, once a person has agreed, or a script with --yes.
func submitAgreed[T any](cmd *cobra.Command, write client.Write[T], format string, args ...any) (*T, error) {
	if saidYes(cmd) {
		return write.Send(cmd.Context())
	}
	return review(cmd.Context(), newPrompter(cmd), write, fmt.Sprintf(format, args...))
}

// remove deletes a thing, which is described as in "the project shop".
func remove(cmd *cobra.Command, write client.Write[client.Nothing], format string, args ...any) error {
	thing := fmt.Sprintf(format, args...)
	_, err := submitAgreed(cmd, write, "Delete %s?", thing)
	return done(cmd, client.Nothing{}, err, "Deleted %s.", thing)
}

// done prints the outcome of a write, unless it failed.
func done(cmd *cobra.Command, result any, err error, format string, args ...any) error {
	if err != nil {
		return err
	}
	var warnings []model.Warning
	switch saved := result.(type) {
	case *model.Server:
		warnings = saved.Warnings
	case *model.Binding:
		warnings = saved.Warnings
	case *model.Secret:
		warnings = saved.Warnings
	case *model.PersonalValue:
		warnings = saved.Warnings
	}
	return show(cmd, result, func(out printer) {
		out.linef(format, args...)
		stderr(cmd).warnings(warnings)
	})
}

// edit reads a thing, and saves the write that change makes of it. If someone else has changed the thing meanwhile,
// it starts again, so that neither edit is lost.
func edit[T any, Stamped interface {
	*T
	Stamped() *model.Stamp
}, Reply any](
	cmd *cobra.Command, read func() (Stamped, error), change func(Stamped) (client.Write[Reply], error),
) (*Reply, error) {
	for attempt := 1; ; attempt++ {
		current, err := read()
		if err != nil {
			return nil, err
		}
		write, err := change(current)
		if err != nil {
			return nil, err
		}
		saved, err := submit(cmd, write.IfUnchanged(*current.Stamped()))
		if !client.HasCode(err, "stale") || attempt == attempts {
			return saved, err
		}
	}
}

// editSpec is edit for a thing that exists, and is saved whole.
func editSpec[T, Spec any, Stamped interface {
	*T
	Stamped() *model.Stamp
}](cmd *cobra.Command, things client.Collection[T, Spec], name string, change func(Stamped) Spec) (*T, error) {
	return edit(cmd,
		func() (Stamped, error) { return things.Get(cmd.Context(), name) },
		func(current Stamped) (client.Write[T], error) { return things.Put(name, change(current)), nil })
}

// ifGiven sets a field to a flag's value, if the command line has the flag.
func ifGiven[T any](cmd *cobra.Command, flag string, field *T, value T) {
	if cmd.Flags().Changed(flag) {
		*field = value
	}
}

// adding returns a list with those of some names that it lacks, in any letter case.
func adding[T ~string](list []T, names ...T) []T {
	list = append([]T{}, list...)
	for _, name := range names {
		if !slices.ContainsFunc(list, isNamed(name)) {
			list = append(list, name)
		}
	}
	return list
}

// dropping returns a list without some names, in any letter case.
func dropping(list []string, names ...string) []string {
	return slices.DeleteFunc(append([]string{}, list...), func(name string) bool {
		return slices.ContainsFunc(names, isNamed(name))
	})
}

func isNamed[T ~string](name T) func(T) bool {
	return func(other T) bool { return strings.EqualFold(string(name), string(other)) }
}

// wordsOf converts a flag's words, which the server checks. The result is never nil.
func wordsOf[T ~string](words []string) []T {
	converted := make([]T, len(words))
	for i, word := range words {
		converted[i] = T(word)
	}
	return converted
}

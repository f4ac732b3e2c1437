package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"loadout/internal/client"
	"loadout/internal/model"
)

func tasksRevokeCommand() *cobra.Command {
	var (
		place  model.Place
		choice model.Revocation
		dryRun bool
	)
	cmd := taskCommand("revoke", "Cut a task off at once, or all that have a server, a secret or a user",
		(*client.Client).RevokeTask, printer.taskStatus)
	cmd.Use = "revoke {ID | --server NAME | --secret NAME | --user EMAIL}"
	cmd.Example += "\n  loadout tasks revoke --secret github_token --stale-only -p shop"
	choosers := []string{"server", "secret", "user"}
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		narrows := slices.ContainsFunc([]string{"project", "environment", "stale-only", "dry-run"}, cmd.Flags().Changed)
		if chooses := slices.ContainsFunc(choosers, cmd.Flags().Changed); chooses && len(args) == 0 ||
			!chooses && !narrows && len(args) == 1 {
			return nil
		}
		return usagef("give a task's ID alone, or choose tasks with --server, --secret or --user")
	}
	one, many := cmd.RunE, withAPI(func(cmd *cobra.Command, _ []string, api *client.Client) error {
		choice.Project, choice.Environment = place.Project, place.Environment
		return revokeTasks(cmd, api, choice, dryRun)
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 1 {
			return one(cmd, args)
		}
		return many(cmd, args)
	}
	placeFlags(cmd, &place)
	// After a leak, a folder must not narrow the search unnoticed.
	onlyNamedProject(cmd, "only tasks of this project (default: all)")
	flags := cmd.Flags()
	flags.StringVar(&choice.Server, "server", "", "the tasks that have this ref or server")
	flags.StringVar(&choice.Secret, "secret", "", "the tasks that have this secret")
	flags.StringVar(&choice.User, "user", "", "the tasks of the user with this `email`")
	flags.BoolVar(&choice.StaleOnly, "stale-only", false, "spare those that have the secret's current value")
	flags.BoolVar(&dryRun, "dry-run", false, "only list them")
	return withYes(cmd)
}

func revokeTasks(cmd *cobra.Command, api *client.Client, choice model.Revocation, dryRun bool) error {
	asks := !dryRun && !saidYes(cmd)
	found, err := api.RevokeTasks(cmd.Context(), choice, dryRun || asks)
	if err == nil && asks && found.Total > 0 {
		if err = newPrompter(cmd).insist("Revoke " + model.Plural(found.Total, "task") + "?"); err == nil {
			found, err = api.RevokeTasks(cmd.Context(), choice, false)
		}
	}
	if err != nil {
		return err
	}
	return show(cmd, found, func(out printer) {
		tasks := make([]model.Task, len(found.Items))
		for i, revoked := range found.Items {
			tasks[i] = revoked.Task
		}
		if len(tasks) > 0 {
			taskTable.print(cmd, out, tasks)
		}
		out.linef("%s %s.", either(dryRun, "This would revoke", "Revoked"), model.Plural(found.Total, "task"))
		if found.Holders > 0 {
			out.linef("%s could read %s. Change those values where they were issued.",
				model.Plural(found.Holders, "task"), model.Join(found.HeldSecrets))
		}
	})
}

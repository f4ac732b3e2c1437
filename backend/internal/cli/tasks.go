package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"loadout/internal/client"
	"loadout/internal/model"
)

var taskTable = listing[model.Task]{
	none:   "No tasks.",
	header: "ID STATUS ENVIRONMENT AGENT USER LAUNCHED LABEL",
	row: func(t *model.Task) []string {
		return []string{
			t.ID, describeStatus(t), pathOf(t.Place()), string(t.Agent), t.User,
			localTime(t.CreatedAt), shorten(t.Label),
		}
	},
}

func tasksCommand() *cobra.Command {
	return noun("tasks", "List, show, end and revoke tasks", tasksListCommand,
		taskCommand("show", "Show a task, and how it fared with its servers", (*client.Client).Task, printer.task),
		taskCommand("end", "End a task whose work is done", (*client.Client).EndTask, printer.taskStatus),
		tasksRevokeCommand(), nodeTokenCommand(),
	)
}

func tasksListCommand() *cobra.Command {
	var (
		place  model.Place
		filter model.TaskFilter
		limit  uint16
	)
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List tasks, newest first",
		Example: "  loadout tasks list -p shop --status active --server github\n" +
			"  loadout tasks list --all-projects --secret github_token --since 30d",
		Args: cobra.NoArgs,
		RunE: withAPI(func(cmd *cobra.Command, _ []string, api *client.Client) error {
			filter.Project, filter.Environment = place.Project, place.Environment
			tasks, err := api.Tasks(cmd.Context(), filter, int(limit))
			if err != nil {
				return err
			}
			return taskTable.showNewest(cmd, tasks, limit)
		}),
	}
	placeFlags(cmd, &place)
	noProjectFlag(cmd, "all-projects", "list the tasks of every project")
	choiceFlag(cmd, &filter.Status, "status", "only tasks with this status", model.TaskStatuses...)
	cmd.Flags().StringVar(&filter.Server, "server", "", "only tasks that have this ref or server")
	cmd.Flags().StringVar(&filter.Secret, "secret", "", "only tasks that have, or had, any value of this secret")
	cmd.Flags().StringVar(&filter.User, "user", "", "only tasks of the user with this `email`")
	cmd.Flags().StringVar(&filter.Involving, "involving", "",
		"only tasks of the user with this `email`, and those that they launched for others")
	periodFlags(cmd, &filter.Period)
	limitFlag(cmd, &limit)
	return withJSON(cmd)
}

// taskCommand makes a command that does one thing to one task.
func taskCommand(
	verb, short string,
	act func(*client.Client, context.Context, string) (*model.Task, error),
	forPeople func(printer, *model.Task),
) *cobra.Command {
	return withJSON(&cobra.Command{
		Use:               verb + " ID",
		Short:             short,
		Example:           "  loadout tasks " + verb + " 019b7d3a-6f10-7c52-8d1e-3f5a9c0b2e47",
		Args:              oneName,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: withAPI(func(cmd *cobra.Command, args []string, api *client.Client) error {
			task, err := act(api, cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return show(cmd, task, func(out printer) { forPeople(out, task) })
		}),
	})
}

func (p printer) task(task *model.Task) {
	end := []string{"Expires", localTime(task.ExpiresAt)}
	if task.FinishedAt != nil {
		end = []string{"Finished", localTime(*task.FinishedAt)}
	} else if task.LeaseExpiresAt != nil {
		end = append(end, "Lease until", localTime(*task.LeaseExpiresAt))
	}
	p.details(slices.Concat([]string{
		"Task", task.ID, "Status", describeStatus(task), "Environment", pathOf(task.Place()),
		"Agent", string(task.Agent), "User", task.User, "Label", task.Label, "Launched", localTime(task.CreatedAt),
	}, end, []string{"Token", task.Token})...)
	if task.Snapshot != nil {
		p.linef("")
		p.snapshot(task.Snapshot, task.ServerStatus)
	}
	p.failed(task.ServerStatus)
	p.failing(task.Place(), task.Warnings)
	p.omissions("Waiting for someone to connect again:", task.Waiting)
}

func (p printer) taskStatus(task *model.Task) { p.linef("Task %s is %s.", task.ID, task.Status) }

package cli

import (
	"github.com/spf13/cobra"

	"loadout/internal/client"
	"loadout/internal/model"
)

func launchCommand() *cobra.Command {
	var (
		launch         launchFlags
		idempotencyKey string
		dryRun         bool
	)
	cmd := &cobra.Command{
		Use:   "launch",
		Short: "Launch a task, and print its token",
		Long: `Launch a task for a container to use. Give the container the token as LOADOUT_TASK_TOKEN, and end the
task with "loadout tasks end" when its work is done. The token is shown only now.`,
		Example: `  loadout launch -p shop --agent claude --require github
  loadout launch -p shop --flow review/pr --label job-1842 --idempotency-key job-1842 --json
  loadout launch -p shop --agent codex --dry-run`,
		Args: cobra.NoArgs,
		RunE: withAPI(func(cmd *cobra.Command, _ []string, api *client.Client) error {
			if dryRun {
				preview, err := api.Preview(cmd.Context(), launch.place.Project, launch.launchRequest())
				if err != nil {
					return err
				}
				return failUnless(preview.OK, show(cmd, preview, func(out printer) { out.preview(preview) }))
			}
			task, err := api.Launch(cmd.Context(), launch.place.Project, launch.launchRequest(), idempotencyKey)
			if err != nil {
				return err
			}
			return show(cmd, task, func(out printer) { out.task(task) })
		}),
	}
	launch.register(cmd)
	requireProject(cmd)
	flags := cmd.Flags()
	flags.StringSliceVar(&launch.request.HostEnv, "host-env", nil,
		"judge direct servers by these variable `names`, which the container will have (\"\" for none)")
	flags.StringVar(&idempotencyKey, "idempotency-key", "", "make a repeat with this `key` return the same task")
	flags.BoolVar(&dryRun, "dry-run", false, "show what the task would get, and launch nothing")
	return withJSON(cmd)
}

func (p printer) preview(preview *model.Preview) {
	p.snapshot(preview.Snapshot, nil)
	p.failing(preview.Snapshot.Place(), preview.Warnings)
	p.omissions("The launch would be refused, because these are required:", preview.Unresolved)
}

// snapshot takes a status for each server, in their order, or none.
func (p printer) snapshot(snapshot *model.Snapshot, statuses []model.ServerStatus) {
	rows := [][]string{{"REF", "NEED", "SERVER", "TRANSPORT", "DELIVERY"}}
	for _, server := range snapshot.Servers {
		rows = append(rows, []string{
			server.Ref, needOf(server.Required), originOf(&server), string(server.Transport), string(server.Delivery),
		})
	}
	if statuses != nil {
		rows[0] = append(rows[0], "STATE")
	}
	for i, status := range statuses {
		rows[i+1] = append(rows[i+1], string(status.State))
	}
	if len(snapshot.Servers) == 0 {
		rows = [][]string{{"No MCP servers."}}
	}
	p.table(rows...)
	for i := range snapshot.Servers {
		p.limits(&snapshot.Servers[i])
	}
	for _, secret := range snapshot.Secrets {
		p.linef("The secret %s is exposed as %s.", secret.Name, secret.ExposeAs)
	}
	p.omissions("Withheld:", snapshot.Withheld)
	p.omissions("Withheld secrets:", snapshot.WithheldSecrets)
}

func (p printer) omissions(title string, omissions []model.Omission) {
	if len(omissions) > 0 {
		p.linef("")
		p.linef("%s", title)
	}
	for _, omission := range omissions {
		p.reasons(omission.Ref, omission.Reasons)
	}
}

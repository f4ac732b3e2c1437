package cli

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"loadout/internal/client"
	"loadout/internal/model"
)

var auditTable = listing[model.AuditEvent]{
	none:   "No events.",
	header: "TIME ACTOR ACTION TARGET PLACE CHANGED",
	row: func(e *model.AuditEvent) []string {
		fields := make([]string, len(e.Changes))
		for i, change := range e.Changes {
			fields[i] = change.Field
		}
		return []string{
			e.Time.Local().Format(time.DateTime), e.Actor, e.Action, describeTarget(e),
			pathOf(model.Place{Project: e.Project, Environment: e.Environment}), shorten(commas(fields)),
		}
	},
}

// describeTarget adds whose token, or which task, an event is about.
func describeTarget(event *model.AuditEvent) string {
	about := event.Owner
	if task := event.Task; task != nil {
		about = strings.TrimSpace(task.User + " " + shorten(task.Label))
	}
	return shorten(event.Target) + either(about == "", "", " ("+about+")")
}

func auditCommand() *cobra.Command {
	var (
		filter model.AuditFilter
		place  model.Place
		search string
		limit  uint16
	)
	cmd := &cobra.Command{
		Use: "audit", Short: "List who changed what, newest first",
		Long: "List the audit log's events, newest first. --json has each field's value before and after.",
		Example: `  loadout audit -p shop --action secret --since 7d
  loadout audit -p shop -e default --server github --since 14d --until 7d
  loadout audit --all-projects --actor dev@example.com --since 2027-01-01 --until 2027-02-01 --json`,
		Args: cobra.NoArgs,
		RunE: withAPI(func(cmd *cobra.Command, _ []string, api *client.Client) error {
			if filter.Server == "" && cmd.Flags().Changed("platform") {
				return usagef("--platform goes with --server")
			}
			filter.Project, filter.Environment = place.Project, place.Environment
			events, err := api.AuditEvents(cmd.Context(), filter, search, int(limit))
			if err != nil {
				return err
			}
			if limit > 0 && len(events) == int(limit) {
				defer printer{cmd.ErrOrStderr()}.linef("These are the newest %d. Pass --limit 0 for all.", limit)
			}
			return auditTable.show(cmd, events)
		}),
	}
	placeFlags(cmd, &place)
	noProjectFlag(cmd, "all-projects", "list the events of every place")
	noProjectFlag(cmd, "platform", "with --server: it is the platform's, or the template PACKAGE/NAME")
	flags := cmd.Flags()
	flags.StringVar(&filter.Target, "target", "", "only those about the thing with this whole `name` or ID")
	flags.StringVar(&filter.Server, "server", "", "the history of the server with this `name`, through its renames")
	flags.StringVar(&filter.Actor, "actor", "", "only those of the user with this `email`")
	flags.StringVar(&filter.Action, "action", "", "only this action, such as server.update, or all of a noun's: server")
	periodFlags(cmd, &filter.Period)
	flags.StringVar(&search, "search", "", "only those that have this `text`")
	flags.Uint16Var(&limit, "limit", 50, "list at most this `number`, or all with 0")
	cmd.MarkFlagsMutuallyExclusive("server", "target")
	cmd.MarkFlagsMutuallyExclusive("server", "all-projects")
	return withJSON(cmd)
}

func (p printer) fieldChanges(changes []model.Change) {
	for _, change := range changes {
		before, _ := json.Marshal(change.Before) // Both were decoded from JSON.
		after, _ := json.Marshal(change.After)
		p.linef("  %s: %s → %s", change.Field, before, after)
	}
}

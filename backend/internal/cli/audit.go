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
			pathOf(model.Place{Project: e.Project, Environment: e.Environment}), shorten(model.Join(fields)),
		}
	},
}

var auditSheet = sheet[model.AuditEvent]{
	header: "time project environment actor action target owner changes id requestId",
	row: func(e *model.AuditEvent) []string {
		changes, _ := json.Marshal(e.Changes) // They were decoded from JSON.
		return []string{
			e.Time.UTC().Format(sheetTime), e.Project, e.Environment, e.Actor, e.Action, e.Target, ownerOf(e),
			string(changes), e.ID, e.RequestID,
		}
	},
}

// ownerOf says whose token or task an event is about.
func ownerOf(event *model.AuditEvent) string {
	if event.Task != nil {
		return event.Task.User
	}
	return event.Owner
}

// describeTarget adds whose token, or which task, an event is about.
func describeTarget(event *model.AuditEvent) string {
	about := ownerOf(event)
	if event.Task != nil {
		about = strings.TrimSpace(about + " " + shorten(event.Task.Label))
	}
	return shorten(event.Target) + either(about == "", "", " ("+about+")")
}

func auditCommand() *cobra.Command {
	var (
		filter model.AuditFilter
		place  model.Place
		search string
		limit  uint16
		csv    bool
	)
	cmd := &cobra.Command{
		Use: "audit", Short: "List who changed what, newest first",
		Long: "List the audit log's events, newest first. --json and --csv have each field's value before and after.",
		Example: `  loadout audit -p shop --action secret --since 7d
  loadout audit -p shop -e default --server github --since 14d --until 7d
  loadout audit --all-projects --actor dev@example.com --since 2027-01-01 --until 2027-02-01 --csv > january.csv`,
		Args: cobra.NoArgs,
		RunE: withAPI(func(cmd *cobra.Command, _ []string, api *client.Client) error {
			if filter.Server == "" && cmd.Flags().Changed("platform") {
				return usagef("--platform goes with --server")
			}
			filter.Project, filter.Environment = place.Project, place.Environment
			if csv && !cmd.Flags().Changed("limit") {
				limit = 0
			}
			events, err := api.AuditEvents(cmd.Context(), filter, search, int(limit))
			if err != nil {
				return err
			}
			if csv {
				return auditSheet.stream(cmd.OutOrStdout())(events)
			}
			return auditTable.showNewest(cmd, events, limit)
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
	limitFlag(cmd, &limit)
	flags.BoolVar(&csv, "csv", false, "print CSV, of all of them unless --limit is given")
	withJSON(cmd).MarkFlagsMutuallyExclusive("csv", "json")
	cmd.MarkFlagsMutuallyExclusive("server", "target")
	cmd.MarkFlagsMutuallyExclusive("server", "all-projects")
	return cmd
}

func (p printer) fieldChanges(changes []model.Change) {
	for _, change := range changes {
		before, _ := json.Marshal(change.Before) // Both were decoded from JSON.
		after, _ := json.Marshal(change.After)
		p.linef("  %s: %s → %s", change.Field, before, after)
	}
}

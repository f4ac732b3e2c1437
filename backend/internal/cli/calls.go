package cli

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"loadout/internal/client"
	"loadout/internal/model"
)

const followInterval = time.Second

var callTable = listing[model.Call]{
	none:   "No calls.",
	header: "TIME USER PLACE SERVER TOOL OUTCOME REASON DURATION TASK",
	row: func(c *model.Call) []string {
		return []string{
			c.Time.Local().Format(time.DateTime), c.User, c.Project + "/" + c.Environment, c.Server, c.Tool,
			string(c.Outcome), c.Reason, milliseconds(c.DurationMs), c.TaskID,
		}
	},
}

var callSheet = sheet[model.Call]{
	header: "time project environment user task server tool outcome reason durationMs",
	row: func(c *model.Call) []string {
		return []string{
			c.Time.UTC().Format(sheetTime), c.Project, c.Environment, c.User, c.TaskID, c.Server, sheetName(c.Tool),
			string(c.Outcome), c.Reason, strconv.FormatFloat(c.DurationMs, 'f', -1, 64),
		}
	},
}

func milliseconds(amount float64) string { return strconv.FormatFloat(amount, 'f', 0, 64) + "ms" }

// callSearch is a run of "loadout calls".
type callSearch struct {
	filter               model.CallFilter
	place                model.Place
	limit                uint16
	csv, follow, summary bool
}

func callsCommand() *cobra.Command {
	var s callSearch
	cmd := &cobra.Command{
		Use: "calls", Short: "List, follow, count or export tool calls",
		Long: "List the tool calls of the tasks that you may see, newest first. Arguments and results are never kept.",
		Example: `  loadout calls --since 7d --summary
  loadout calls --server github --outcome error,refused,failed --follow
  loadout calls --all-projects --since 2027-01-01 --until 2027-02-01 --csv > january.csv`,
		Args: cobra.NoArgs, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: withAPI(s.run),
	}
	placeFlags(withJSON(cmd), &s.place)
	noProjectFlag(cmd, "all-projects", "list the calls of every project")
	periodFlags(cmd, &s.filter.Period)
	flags := cmd.Flags()
	flags.StringVar(&s.filter.User, "user", "", "only those of the user with this `email`")
	flags.StringVar(&s.filter.Server, "server", "", "only those to this `ref`")
	flags.StringVar(&s.filter.Tool, "tool", "", "only those of the tool with this `name`")
	flags.StringVar(&s.filter.Outcome, "outcome", "", "only those with these `outcomes`: "+model.Join(model.Outcomes))
	flags.StringVar(&s.filter.Task, "task", "", "only those of the task with this `ID`, in whichever project")
	limitFlag(cmd, &s.limit)
	flags.BoolVar(&s.csv, "csv", false, "print CSV, of all of them unless --limit is given")
	flags.BoolVarP(&s.follow, "follow", "f", false, "print the oldest first, and then each new call until interrupted")
	flags.BoolVar(&s.summary, "summary", false, "count the calls of each user to each tool")
	noProjectIf(cmd, func() bool { return s.filter.Task != "" })
	cmd.MarkFlagsMutuallyExclusive("csv", "json")
	cmd.MarkFlagsMutuallyExclusive("follow", "summary")
	cmd.MarkFlagsMutuallyExclusive("limit", "summary")
	cmd.MarkFlagsMutuallyExclusive("follow", "until")
	return cmd
}

func (s *callSearch) run(cmd *cobra.Command, _ []string, api *client.Client) error {
	s.filter.Project, s.filter.Environment = s.place.Project, s.place.Environment
	if (s.csv || s.summary) && !s.follow && !cmd.Flags().Changed("limit") {
		s.limit = 0
	}
	if s.summary {
		return s.summarize(cmd, api)
	}
	if s.csv && !s.follow {
		_, err := api.EachCallPage(cmd.Context(), s.filter, int(s.limit), callSheet.stream(cmd.OutOrStdout()))
		return err
	}
	calls := []model.Call{}
	position, err := api.EachCallPage(cmd.Context(), s.filter, int(s.limit), func(page []model.Call) error {
		calls = append(calls, page...)
		return nil
	})
	if err != nil {
		return err
	}
	if s.follow {
		slices.Reverse(calls)
		return s.tail(cmd, api, calls, position)
	}
	return callTable.showNewest(cmd, calls, s.limit)
}

// tail prints some calls, and then those that are logged after a position. It outlasts a restart of the server.
func (s *callSearch) tail(cmd *cobra.Command, api *client.Client, calls []model.Call, position string) error {
	write := callTable.stream(cmd)
	if s.csv {
		write = callSheet.stream(cmd.OutOrStdout())
	}
	if err := write(calls); err != nil {
		return err
	}
	query := model.CallQuery{CallFilter: s.filter, Limit: model.MaxPageSize, After: position}
	for wasAway := false; ; {
		page, err := api.Calls(cmd.Context(), query)
		isAway := statusOf(err) == exitUnreachable
		switch {
		case isAway && !wasAway:
			stderr(cmd).sayf("still following, though the server does not answer: %v", err)
		case err == nil:
			query.After, err = page.Position, write(page.Items)
		}
		if wasAway = isAway; err != nil && !isAway {
			return err
		}
		if isAway || page.NextCursor == "" {
			if err := pause(cmd.Context(), followInterval); err != nil {
				return err
			}
		}
	}
}

func pause(ctx context.Context, length time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(length):
		return nil
	}
}

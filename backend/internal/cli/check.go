package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"loadout/internal/client"
	"loadout/internal/model"
	"loadout/internal/runner"
)

func checkCommand() *cobra.Command {
	var (
		place model.Place
		query model.LedgerQuery
		local bool
	)
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Show how a project's refs resolve, and what to fix",
		Long: "Show a project's ledger. The exit status is 1 if a required ref is unavailable. " +
			"A server that has been failing is only a warning. Nothing is connected to or run.",
		Example: `  loadout check -p shop
  loadout check -p shop -e staging --agent codex --local`,
		Args: cobra.NoArgs,
		RunE: withAPI(func(cmd *cobra.Command, _ []string, api *client.Client) error {
			query.Environment = place.Environment
			if local {
				query.HostEnv = new(strings.Join(runner.HostVariables(), ","))
			}
			ledger, err := api.Ledger(cmd.Context(), place.Project, query)
			if err != nil {
				return err
			}
			return showLedger(cmd, place, ledger)
		}),
	}
	placeFlags(cmd, &place)
	requireProject(cmd)
	choiceFlag(cmd, &query.Agent, "agent", "check for this agent", model.Agents...)
	cmd.Flags().BoolVar(&local, "local", false, `judge direct servers by this host's variables, as "loadout exec" does`)
	return withJSON(cmd)
}

// showLedger fails if a required ref is unavailable.
func showLedger(cmd *cobra.Command, place model.Place, ledger []model.LedgerEntry) error {
	blocked := slices.ContainsFunc(ledger, func(entry model.LedgerEntry) bool { return entry.RefusesLaunches() })
	err := show(cmd, model.Page[model.LedgerEntry]{Items: ledger}, func(out printer) { out.ledger(place, ledger) })
	return failUnless(!blocked, err)
}

func (p printer) ledger(place model.Place, ledger []model.LedgerEntry) {
	if len(ledger) == 0 {
		p.linef("Nothing asks for an MCP server here yet.")
		return
	}
	rows := [][]string{{"REF", "NEED", "SERVER", "STATE"}}
	unavailable := map[bool][]model.Omission{}
	var failing []model.HealthWarning
	for _, entry := range ledger {
		server, state := "", "ready"
		if entry.Server != nil {
			server = originOf(entry.Server)
		}
		if !entry.Ready() {
			state = string(entry.Reasons[0].Code)
			omission := model.Omission{Ref: entry.Ref, Reasons: entry.Reasons}
			unavailable[entry.RefusesLaunches()] = append(unavailable[entry.RefusesLaunches()], omission)
		} else if entry.Health != nil {
			state = "ready, but failing"
			warning := model.HealthWarning{Ref: entry.Ref, Required: entry.Required, Health: *entry.Health}
			failing = append(failing, warning)
		}
		rows = append(rows, []string{entry.Ref, needOf(entry.Required), server, state})
	}
	p.table(rows...)
	p.omissions("Required, and unavailable:", unavailable[true])
	p.omissions("Would be withheld:", unavailable[false])
	p.failing(place, failing)
}

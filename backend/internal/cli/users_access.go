package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"loadout/internal/client"
	"loadout/internal/model"
)

func userAccessCommand() *cobra.Command {
	return userVerb(&cobra.Command{
		Use: "access EMAIL", Short: "Show all that a user holds, and what disabling them would end",
		Example: "  loadout users access dev@example.com",
	}, func(cmd *cobra.Command, api *client.Client, user *model.User) error {
		held, err := api.UserAccess(cmd.Context(), user.ID)
		if err != nil {
			return err
		}
		grants, err := client.Grants(api, model.GrantFilter{Holder: user.Email}).List(cmd.Context())
		if err != nil {
			return err
		}
		whole := struct {
			model.UserAccess
			Grants []model.Grant `json:"grants"`
		}{*held, grants}
		return show(cmd, whole, func(out printer) {
			var teams []string
			for _, member := range held.Teams {
				teams = append(teams, member.Team+either(member.ViaGroup, " (through a group)", ""))
			}
			out.details("User", user.Email, "State", userState(user), "Teams", cmp.Or(model.Join(teams), "none"),
				"Disabling ends", describeHoldings(held.Ends))
			out.linef("")
			grantTable.print(cmd, out, grants)
		})
	})
}

func describeHoldings(held model.Holdings) string {
	var parts []string
	add := func(count int, noun, rest string) {
		if count > 0 {
			parts = append(parts, model.Plural(count, noun)+rest)
		}
	}
	add(held.SignIns, "sign-in", "")
	add(held.Tokens, "API token", "")
	add(held.Logins, "terminal login", "")
	add(held.Tasks, "active task", "")
	add(held.TasksForOthers, "task", " launched for others")
	add(held.Invitations, "invitation", "")
	return cmp.Or(model.Join(parts), "nothing now")
}

package cli

import (
	"context"

	"github.com/spf13/cobra"

	"loadout/internal/client"
	"loadout/internal/model"
)

func attentionCommand() *cobra.Command {
	return withJSON(&cobra.Command{
		Use:   "attention",
		Short: "List what needs you, in every project",
		Long: "List the failing servers, changed tools, trust reviews, approvals, sign-ins and personal values " +
			"that you can mend,\neach with a command. The dashboard's home page shows the same.",
		Example: `  loadout attention
  loadout attention --json`,
		Args: cobra.NoArgs,
		RunE: withAPI(func(cmd *cobra.Command, _ []string, api *client.Client) error {
			attention, err := wholeAttention(cmd.Context(), api)
			if err != nil {
				return err
			}
			return show(cmd, attention, func(out printer) { out.attention(attention) })
		}),
	})
}

// wholeAttention asks again while a large installation has not looked everywhere.
func wholeAttention(ctx context.Context, api *client.Client) (attention *model.Attention, err error) {
	const maxRequests = 15
	for range maxRequests {
		if attention, err = api.Attention(ctx); err != nil || !attention.Partial {
			break
		}
	}
	return attention, err
}

func (p printer) attention(attention *model.Attention) {
	rows := [][]string{{"KIND", "NAME", "WHERE", "WHAT", "RUN"}}
	for _, item := range attention.Items {
		rows = append(rows, []string{string(item.Kind), item.Name, whereIs(&item), shorten(item.Message), item.Command})
	}
	if len(attention.Items) > 0 {
		p.table(rows...)
	} else if !attention.Partial {
		p.linef("Nothing needs you.")
	}
	if attention.Omitted > 0 {
		p.linef("%d more will be listed as these are mended.", attention.Omitted)
	}
	if attention.Partial {
		p.linef("Some projects have not been looked at yet. Run this again for those.")
	}
}

func whereIs(item *model.AttentionItem) string {
	switch {
	case item.Project != "":
		return pathOf(item.Place)
	case item.Home != nil && item.Home.Package != "":
		return "package " + item.Home.Package + "@" + item.Home.Version
	default:
		return "platform"
	}
}

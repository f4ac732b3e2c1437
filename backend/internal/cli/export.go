package cli

import (
	"io"
	"os"

	"github.com/spf13/cobra"

	"loadout/internal/client"
)

func exportCommand() *cobra.Command {
	var project, output string
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Print a project's configuration as YAML, without the values of secrets",
		Example: `  loadout export -o loadout.yaml
  loadout export -p shop > shop.yaml
  loadout export --platform > platform.yaml`,
		Args: cobra.NoArgs,
		RunE: withAPI(func(cmd *cobra.Command, _ []string, api *client.Client) error {
			export, err := api.Export(cmd.Context(), project)
			if err != nil {
				return err
			}
			if wantsJSON(cmd) {
				return writeJSON(cmd.OutOrStdout(), export)
			}
			if output != "" {
				err = os.WriteFile(output, []byte(export.Content), 0o666)
			} else {
				// The server has escaped what a terminal would obey.
				_, err = io.WriteString(cmd.OutOrStdout(), export.Content)
			}
			for _, warning := range export.Warnings {
				stderr(cmd).sayf("warning: %s", warning.Message)
			}
			return err
		}),
	}
	addProjectFlag(cmd, &project)
	requireProject(cmd)
	noProjectFlag(cmd, "platform", "export the platform's servers and agent profiles")
	// A shell's > would empty loadout.yaml before the project is read from it.
	cmd.Flags().StringVarP(&output, "output", "o", "", "write this `file`, and not standard output")
	withJSON(cmd).MarkFlagsMutuallyExclusive("output", "json")
	return cmd
}

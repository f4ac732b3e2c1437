package cli

import (
	"fmt"
	"net/http"
	"os"

	"github.com/spf13/cobra"

	"loadout/internal/client"
	"loadout/internal/envfile"
	"loadout/internal/model"
)

const taskTokenRefused = "LOADOUT_TASK_TOKEN opens no task: " +
	"it is wrong, the task has finished, or its user may no longer launch"

// taskClient returns a client with the task token of the environment. usage is the complaint if there is none.
func taskClient(cmd *cobra.Command, usage string) (*client.Client, error) {
	token, err := envfile.Get(os.Getenv, "LOADOUT_TASK_TOKEN")
	if err != nil {
		return nil, err
	}
	if token == "" {
		return nil, usagef("%s", usage)
	}
	return apiClientWith(cmd, token)
}

func nodeTokenCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "node-token NODE",
		Short: "Print a token that opens only one node of a task's flow",
		Long: `Print a token that opens only the servers and the configuration of one node, for that node's container.
The task is the one whose token is in LOADOUT_TASK_TOKEN.`,
		Example:           "  LOADOUT_TASK_TOKEN=… loadout tasks node-token analyse",
		Args:              oneName,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			task, err := taskClient(cmd, "set LOADOUT_TASK_TOKEN to the token of the node's task")
			if err != nil {
				return err
			}
			config, err := task.Config(cmd.Context(), model.ConfigQuery{Node: args[0]})
			if err != nil {
				return rewordRefusal(err, http.StatusUnauthorized, taskTokenRefused)
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), config.Token)
			return err
		},
	}
}

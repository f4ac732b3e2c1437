package cli

import (
	"cmp"
	"errors"
	"net/http"
	"os"

	"github.com/spf13/cobra"

	"loadout/internal/client"
	"loadout/internal/envfile"
	"loadout/internal/model"
)

// defaultURL is where "loadout serve" listens unless it is told otherwise.
const defaultURL = "http://127.0.0.1:8080"

var errSignedOut = errors.New(`not signed in: run "loadout login", or set LOADOUT_URL and LOADOUT_TOKEN`)

// apiClient returns a client with the user's API token.
func apiClient(cmd *cobra.Command) (*client.Client, error) {
	token, err := envfile.Get(os.Getenv, "LOADOUT_TOKEN")
	if err != nil {
		return nil, err
	}
	return apiClientWith(cmd, token)
}

// apiClientWith returns a client with the given token or, if there is none, a CI job's or the saved one.
func apiClientWith(cmd *cobra.Command, token string) (*client.Client, error) {
	address := os.Getenv("LOADOUT_URL")
	if address != "" && token != "" {
		return client.New(address, token)
	}
	saved, err := loadLogin()
	if err != nil {
		return nil, err
	}
	api, err := client.New(cmp.Or(address, saved.URL, defaultURL), token)
	if err != nil || token != "" {
		return api, err
	}
	switch job, err := keyless(cmd.Context(), api, saved.URL == api.URL()); {
	case job != nil || err != nil:
		return job, err
	case saved.URL != api.URL(): // A token goes only to the server that it came from.
		return nil, errSignedOut
	default:
		return withLogin(api, saved, newPrompter(cmd)), nil
	}
}

// withAPI adapts a command that needs the API.
func withAPI(run func(cmd *cobra.Command, args []string, api *client.Client) error) runFunc {
	return func(cmd *cobra.Command, args []string) error {
		api, err := apiClient(cmd)
		if err != nil {
			return err
		}
		api.Notify = func(notice string) { stderr(cmd).sayf("%s", notice) }
		return rewordRefusal(run(cmd, args, api), http.StatusUnauthorized, tokenRefused)
	}
}

const tokenRefused = `the API token is wrong, expired or revoked: run "loadout login", or check LOADOUT_TOKEN`

// rewordRefusal replaces the text of a refusal with that status, since the server words it for callers of the API.
func rewordRefusal(err error, status int, detail string) error {
	if problem, ok := errors.AsType[*model.Problem](err); ok && problem.Status == status {
		problem.Detail = detail
	}
	return err
}

// isForbidden reports a refusal that no confirmation would lift.
func isForbidden(err error) bool { return client.HasCode(err, "forbidden") }

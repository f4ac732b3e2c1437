package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"loadout/internal/client"
	"loadout/internal/envfile"
	"loadout/internal/model"
	"loadout/internal/privatefile"
)

// defaultURL is where "loadout serve" listens unless it is told otherwise.
const defaultURL = "http://127.0.0.1:8080"

var errSignedOut = errors.New(`not signed in: run "loadout login", or set LOADOUT_URL and LOADOUT_TOKEN`)

// savedLogin is what "loadout login" keeps.
type savedLogin struct {
	URL   string `json:"url"`
	Token string `json:"token"`
	// TokenID is set if the login created the token, which is then the logout's to revoke.
	TokenID string `json:"tokenId,omitempty"`
}

func loginFile() (string, error) {
	dir, err := os.UserConfigDir()
	return filepath.Join(dir, "loadout", "login.json"), err
}

// loadLogin returns the saved login, which is empty if there is none.
func loadLogin() (savedLogin, error) {
	var login savedLogin
	file, err := loginFile()
	if err != nil {
		return login, nil //nolint:nilerr // Without a home, nothing has been saved.
	}
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return login, nil
	}
	if err == nil && json.Unmarshal(data, &login) != nil {
		err = fmt.Errorf(`%s is damaged: run "loadout login" again`, file)
	}
	return login, err
}

// save replaces the file whole, so that it is private whatever it was before.
func (l savedLogin) save() error {
	file, err := loginFile()
	if err != nil {
		return err
	}
	return privatefile.Replace(file, func(draft *os.File) error { return json.NewEncoder(draft).Encode(l) })
}

// connect returns a client with the user's API token.
func connect() (*client.Client, error) {
	token, err := envfile.Get(os.Getenv, "LOADOUT_TOKEN")
	if err != nil {
		return nil, err
	}
	return connectWith(token)
}

// connectWith returns a client with the given token or, if there is none, the saved one.
func connectWith(token string) (*client.Client, error) {
	address := os.Getenv("LOADOUT_URL")
	if address != "" && token != "" {
		return client.New(address, token)
	}
	saved, err := loadLogin()
	if err != nil {
		return nil, err
	}
	api, err := client.New(cmp.Or(address, saved.URL, defaultURL), token)
	switch {
	case err != nil || token != "":
		return api, err
	case saved.URL != api.URL(): // A token goes only to the server that it came from.
		return nil, errSignedOut
	default:
		return api.WithToken(saved.Token), nil
	}
}

// connected adapts a command that needs the API.
func connected(run func(cmd *cobra.Command, args []string, api *client.Client) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		api, err := connect()
		if err != nil {
			return err
		}
		return explain(run(cmd, args, api), http.StatusUnauthorized, tokenRefused)
	}
}

const tokenRefused = `the API token is wrong, expired or revoked: run "loadout login", or check LOADOUT_TOKEN`

// explain replaces the text of a refusal with that status, which is written for those who call the API themselves.
func explain(err error, status int, detail string) error {
	if problem, ok := errors.AsType[*model.Problem](err); ok && problem.Status == status {
		problem.Detail = detail
	}
	return err
}

package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"loadout/internal/client"
	"loadout/internal/privatefile"
)

// savedLogin is what "loadout login" keeps.
type savedLogin struct {
	URL   string `json:"url"`
	Token string `json:"token"`
	// TokenID is set if the login created the token, which is then the logout's to revoke.
	TokenID string `json:"tokenId,omitempty"`
}

func configDir() (string, error) {
	dir, err := os.UserConfigDir()
	return filepath.Join(dir, "loadout"), err
}

// The files in configDir.
const (
	loginFile        = "login.json"
	confirmationFile = "confirmation.json"
	agentLockFile    = "agents.lock"
)

// load leaves into as it is if nothing has been saved.
func load(name string, into any) error {
	dir, err := configDir()
	if err != nil {
		return nil //nolint:nilerr // Without a home, nothing has been saved.
	}
	file := filepath.Join(dir, name)
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("read the saved login: %w", err)
	}
	if json.Unmarshal(data, into) != nil {
		return fmt.Errorf(`%s is damaged: run "loadout login" again`, file)
	}
	return nil
}

// save replaces a file whole, so that it is private whatever it was before.
func save(name string, value any) error {
	dir, err := configDir()
	if err != nil {
		return fmt.Errorf("find the folder for the saved login: %w", err)
	}
	encode := func(draft *os.File) error { return json.NewEncoder(draft).Encode(value) }
	return privatefile.Replace(filepath.Join(dir, name), encode)
}

func isSaved(name string) bool {
	dir, err := configDir()
	if err == nil {
		_, err = os.Lstat(filepath.Join(dir, name))
	}
	return err == nil
}

func forget(name string) error {
	dir, err := configDir()
	if err != nil {
		return nil //nolint:nilerr // As in load.
	}
	return os.RemoveAll(filepath.Join(dir, name))
}

// loadLogin returns the saved login, which is empty if there is none.
func loadLogin() (login savedLogin, err error) {
	err = load(loginFile, &login)
	return login, err
}

func (l savedLogin) save() error { return save(loginFile, l) }

// revoke deletes the token, if the login created it and it still works.
func (l savedLogin) revoke(ctx context.Context) error {
	if l.TokenID == "" {
		return nil
	}
	return l.call(ctx, func(ctx context.Context, api *client.Client) error {
		_, err := client.Tokens(api, "").Delete(l.TokenID).Send(ctx)
		return err
	})
}

// call does something that a login which no longer works has no need of.
func (l savedLogin) call(ctx context.Context, do func(context.Context, *client.Client) error) error {
	api, err := client.New(l.URL, l.Token)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	if err := do(ctx, api); !client.HasStatus(err, http.StatusUnauthorized) {
		return err
	}
	return nil
}

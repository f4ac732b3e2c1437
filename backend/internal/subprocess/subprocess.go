// Package subprocess prepares the command of a stdio server: its environment, its files and its folder.
package subprocess

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"loadout/internal/model"
	"loadout/internal/sandbox"
)

// Start runs the connection's command on the user's own host, unconfined, with a scratch home.
// The caller has checked that the definition is trusted, and must call Stop.
func Start(_ context.Context, conn model.Connection, stderr io.Writer) (*sandbox.Process, error) {
	home, err := os.MkdirTemp("", "loadout-home-")
	if err != nil {
		return nil, fmt.Errorf("making a scratch home: %w", err)
	}
	command, err := Prepare(conn, home)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(home))
	}
	return sandbox.Start(command, stderr)
}

// Prepare writes a connection's files, and returns its command, which has none of Loadout's settings. It runs in
// conn.Dir or, if that is empty, in its home, where it finds no .env file of ours. The home is deleted after it.
func Prepare(conn model.Connection, home string) (sandbox.Command, error) {
	dir := cmp.Or(conn.Dir, home)
	if err := errors.Join(CheckFolder(dir), WriteFiles(conn.Files)); err != nil {
		return sandbox.Command{}, err
	}
	env := environment(home, conn.Env)
	path, err := FindCommand(conn.Command, env["PATH"])
	return sandbox.Command{
		Path: path, Args: append([]string{conn.Command}, conn.Args...), Env: env.list(), Dir: dir, Scratch: home,
	}, err
}

// InFolder returns the folder that a cwd, which may be empty, names in a task that starts in workspace.
func InFolder(workspace, cwd string) string {
	if filepath.IsAbs(cwd) {
		return filepath.Clean(cwd)
	}
	return filepath.Join(workspace, cwd)
}

// ErrNoFolder says that a command's cwd is not there.
var ErrNoFolder = errors.New("its cwd is not a folder")

// CheckFolder fails with ErrNoFolder unless a command could start in dir.
func CheckFolder(dir string) error {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return fmt.Errorf("%w: %s", ErrNoFolder, dir)
	}
	return nil
}

// WriteFiles writes files, and the folders that they are in, so that only this user can read them.
func WriteFiles(files []model.TaskFile) error {
	for _, file := range files {
		err := os.MkdirAll(filepath.Dir(file.Path), 0o700)
		if err == nil {
			err = os.WriteFile(file.Path, []byte(file.Content), 0o600)
		}
		if err != nil {
			return fmt.Errorf("writing a file secret: %w", err)
		}
	}
	return nil
}

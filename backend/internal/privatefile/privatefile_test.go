package privatefile_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/privatefile"
)

func mode(t *testing.T, path string) fs.FileMode {
	t.Helper()
	info, err := os.Stat(path)
	require.NoError(t, err)
	return info.Mode().Perm()
}

func requireOnly(t *testing.T, path, content string) {
	t.Helper()
	found, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, content, string(found))
	entries, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	require.Len(t, entries, 1, "no draft is left")
}

func TestTheDraftIsPrivateAndBesideTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "key")
	require.NoError(t, os.WriteFile(path, []byte("old"), 0o644))
	require.NoError(t, privatefile.ReplaceDurably(path, func(draft *os.File) error {
		assert.Equal(t, filepath.Dir(path), filepath.Dir(draft.Name()))
		assert.Equal(t, fs.FileMode(0o600), mode(t, draft.Name()))
		_, err := draft.WriteString("new")
		return err
	}))
	requireOnly(t, path, "new")
	assert.Equal(t, fs.FileMode(0o600), mode(t, path))
}

func TestAMissingFolderIsMadePrivate(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "key")
	require.NoError(t, privatefile.Replace(path, func(*os.File) error { return nil }))
	assert.Equal(t, fs.FileMode(0o700), mode(t, filepath.Dir(path)))
}

func TestAFailureLeavesTheOldFile(t *testing.T) {
	path, full := filepath.Join(t.TempDir(), "key"), errors.New("the disk is full")
	require.NoError(t, os.WriteFile(path, []byte("old"), 0o600))
	err := privatefile.ReplaceDurably(path, func(draft *os.File) error {
		_, err := draft.WriteString("half")
		return errors.Join(err, full)
	})
	assert.ErrorIs(t, err, full)
	assert.ErrorContains(t, err, path)
	requireOnly(t, path, "old")
}

package keyring_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"loadout/internal/keyring"
	_ "loadout/internal/rapidseed"
)

func parse(t *testing.T, list string) *keyring.Keyring {
	t.Helper()
	ring, err := keyring.Parse(list)
	require.NoError(t, err)
	return ring
}

func TestACiphertextOpensOnlyWholeAndInItsOwnPlace(t *testing.T) {
	ring := parse(t, keyring.Generate())
	rapid.Check(t, func(t *rapid.T) {
		place, plaintext := rapid.String().Draw(t, "place"), rapid.String().Draw(t, "plaintext")
		sealed := ring.Seal(place, plaintext)
		opened, err := ring.Open(place, sealed)
		require.NoError(t, err)
		assert.Equal(t, plaintext, opened)
		assert.NotEqual(t, sealed, ring.Seal(place, plaintext))

		_, err = ring.Open(place+"x", sealed)
		assert.Error(t, err)
		sealed.Ciphertext[rapid.IntRange(0, len(sealed.Ciphertext)-1).Draw(t, "at")] ^= 1
		_, err = ring.Open(place, sealed)
		assert.Error(t, err)
	})
}

func TestTheFirstKeyWritesAndAllRead(t *testing.T) {
	oldKey, newKey := keyring.Generate(), keyring.Generate()
	before, during, after := parse(t, oldKey), parse(t, newKey+", "+oldKey+"\n"), parse(t, newKey)

	_, err := during.Open("row", before.Seal("row", "value"))
	assert.NoError(t, err)
	_, err = after.Open("row", during.Seal("row", "value"))
	assert.NoError(t, err)
	_, err = after.Open("row", before.Seal("row", "value"))
	assert.ErrorIs(t, err, keyring.ErrUnknownKey)
}

func TestABadKeyIsNamedByPositionAndNotQuoted(t *testing.T) {
	_, err := keyring.Parse(keyring.Generate() + ",c2hvcnQ=")
	assert.ErrorContains(t, err, "key 2 is not 32 bytes")
	assert.NotContains(t, err.Error(), "c2hvcnQ")
}

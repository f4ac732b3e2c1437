package store

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestTalliesUnpackAsTheyWerePacked(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var list []kindTally
		for _, n := range rapid.SliceOf(rapid.SliceOfN(rapid.Int64(), 5, 5)).Draw(t, "tallies") {
			list = append(list, kindTally{callKind{n[0], n[1], outcomeCode(n[2])}, tally{n[3], n[4]}})
		}
		require.Equal(t, list, unpackTallies(nil, packTallies(list)))
	})
}

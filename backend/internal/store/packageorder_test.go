package store

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestVersionsAreSortedByTheirNumbersWhereTheyHaveAny(t *testing.T) {
	t.Parallel()
	for lastPublishedFirst, want := range map[string]string{
		"1.0.1 1.1.0 1.0.0":         "1.1.0 1.0.1 1.0.0",
		"1.9.0 v1.10.0 2":           "2 v1.10.0 1.9.0",
		"2.0.0-rc.1 2.0.0 1.0.0":    "2.0.0 2.0.0-rc.1 1.0.0",
		"1.0.0+b 1.0.0+a":           "1.0.0+b 1.0.0+a",
		"0a1b2c3d4e5f 1.0.0 1.1.0":  "0a1b2c3d4e5f 1.1.0 1.0.0",
		"1.0.0 nightly 2.0.0":       "2.0.0 nightly 1.0.0",
		"123456789012 923456789012": "123456789012 923456789012",
	} {
		versions := strings.Fields(lastPublishedFirst)
		sortVersions(versions)
		assert.Equal(t, want, strings.Join(versions, " "))
	}
}

package model

import (
	"regexp"
	"strings"
)

// pinPrefix starts a pin of the second version. Those of the first are plain digests, and leave out a tool's _meta.
const pinPrefix = "sha256:v2:"

var pinPattern = regexp.MustCompile(`^sha256:(v2:)?[0-9a-f]{64}$`)

// PinOf returns the digest that pins a tool, given its canonical JSON.
func PinOf(canonical []byte) string {
	return pinPrefix + strings.TrimPrefix(DigestBytes(canonical), "sha256:")
}

// IsCurrentPin reports whether a pin is of the version that connection tests now give.
// A tool matches only one such pin.
func IsCurrentPin(digest string) bool { return strings.HasPrefix(digest, pinPrefix) }

// Package rapidseed makes property tests repeatable. A test file imports it for that effect alone:
//
//	import _ "loadout/internal/rapidseed"
//
// -rapid.seed still overrides the seed, and 0 draws a new one.
package rapidseed

import (
	"flag"

	_ "pgregory.net/rapid" // It defines the flag.
)

func init() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}

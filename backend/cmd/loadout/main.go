// Command loadout is Loadout's server and its client.
package main

import (
	"os"

	"loadout/internal/cli"
)

func main() { os.Exit(cli.Execute()) }

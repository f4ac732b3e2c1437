// Command echo is a stdio server that starts in about a millisecond.
package main

import (
	"os"

	"loadout/bench/echo"
)

func main() { echo.ServeStdio(os.Stdin, os.Stdout) }

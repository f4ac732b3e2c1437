package cli

import (
	"context"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"loadout/internal/client"
)

var configuration = regexp.MustCompile(`^/(projects|mcp-servers|agent-profiles|packages|imports)\b`)

// isSave reports whether a request can have effects, and is no dry run.
func isSave(method, path string) bool {
	target, err := url.Parse(path)
	if err != nil || target.Query().Has("dryRun") || !configuration.MatchString(target.Path) {
		return false
	}
	return method == http.MethodPut || method == http.MethodDelete ||
		method == http.MethodPost && (strings.HasSuffix(target.Path, "/mcp-servers") || target.Path == "/imports")
}

// review sends a write once a person has seen its effects, and agreed. With no question, it asks only if the write
// sends a secret somewhere new, or breaks launches. The server refuses it if the effects have changed since.
func review[T any](ctx context.Context, prompt prompter, write client.Write[T], question string) (*T, error) {
	for attempt := 1; ; attempt++ {
		effects, held, err := write.Rehearse(ctx)
		if err != nil {
			return nil, err
		}
		if question != "" || len(effects.Sends)+len(effects.Refusals) > 0 || effects.Unchecked != "" {
			for _, sentence := range effects.Summary {
				printer{prompt.out}.sayf("%s", sentence)
			}
			if held = held.Told(effects.Summary); question != "" {
				err = prompt.insist(question)
			} else {
				err = prompt.agree("Go on?")
			}
			if err != nil {
				return nil, err
			}
		}
		saved, err := held.Send(ctx)
		if !client.HasCode(err, "basis_changed") || attempt == attempts {
			return saved, err
		}
	}
}

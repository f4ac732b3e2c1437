package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/spf13/cobra"

	"loadout/internal/client"
	"loadout/internal/model"
)

// secretSettings are the flags for a secret's settings.
type secretSettings struct {
	kind                   model.SecretType
	purposes, destinations []string
	exposeAs, description  string
}

// sharedSettings names the flags that a personal value has no use for.
var sharedSettings = []string{"type", "available-for", "expose-as", "description"}

func (s *secretSettings) register(cmd *cobra.Command) {
	choiceFlag(cmd, &s.kind, "type", "how a task gets it", model.ValueSecret, model.FileSecret)
	flags := cmd.Flags()
	flags.StringSliceVar(&s.purposes, "available-for", nil, "its `purposes`: tasks, build or both")
	flags.StringVar(&s.exposeAs, "expose-as", "", "also give it to tasks as this `variable`, or with \"\" stop that")
	flags.StringVar(&s.description, "description", "", "what it is, and where to get one")
	flags.StringSliceVar(&s.destinations, "destinations", nil,
		"let it go only to these `places`: origins, hosted:NAME and task")
	for _, flag := range sharedSettings {
		cmd.MarkFlagsMutuallyExclusive(flag, "personal")
		cmd.MarkFlagsMutuallyExclusive(flag, "all-projects")
	}
}

// input has what the command line gives. The server keeps the rest.
func (s *secretSettings) input(cmd *cobra.Command) model.SecretInput {
	input := model.SecretInput{Type: s.kind}
	ifGiven(cmd, "available-for", &input.AvailableFor, wordsOf[model.Purpose](s.purposes))
	ifGiven(cmd, "destinations", &input.Destinations, wordsOf[string](s.destinations))
	ifGiven(cmd, "expose-as", &input.ExposeAs, &s.exposeAs)
	ifGiven(cmd, "description", &input.Description, &s.description)
	return input
}

// heldValue is the value that the flags mean, be it shared or the caller's own. Its stamp is zero if it is new.
type heldValue struct {
	kind                  model.SecretType
	destinations, pending []string
	model.Stamp
}

// read returns the value that the flags mean. With orNew, one that can be created need not exist.
func (s *secretVerbs) read(cmd *cobra.Command, api *client.Client, name string, orNew bool) (*heldValue, error) {
	if s.forAllProjects() {
		own, err := client.OwnValues(api).Get(cmd.Context(), name)
		if err == nil {
			return &heldValue{destinations: own.Destinations, Stamp: own.Stamp}, nil
		}
		return &heldValue{}, unlessNew(err, orNew)
	}
	secret, err := client.Secrets(api, s.place).Get(cmd.Context(), name)
	switch {
	case err != nil:
		return &heldValue{}, unlessNew(err, orNew && !s.personal)
	case !s.personal:
		return &heldValue{secret.Type, secret.Destinations, secret.PendingDestinations, secret.Stamp}, nil
	case secret.Personal == nil && !orNew:
		return nil, fmt.Errorf("you have no value of %s here; to set one: %s",
			name, s.place.CommandOn("secrets set", name, "--personal"))
	default:
		own := cmp.Or(secret.Personal, &model.PersonalSecret{})
		return &heldValue{secret.Type, own.Destinations, own.PendingDestinations, own.Stamp}, nil
	}
}

func unlessNew(err error, mayBeNew bool) error {
	if mayBeNew && client.HasStatus(err, http.StatusNotFound) {
		return nil
	}
	return err
}

// putOwn and put return the writes of a value for all projects, and of any other.
// Of the input, a personal value takes only the value and the destinations.
func putOwn(api *client.Client, name string, input model.SecretInput) client.Write[model.PersonalValue] {
	own := model.PersonalValueInput{Value: input.Value, Destinations: input.Destinations}
	return client.OwnValues(api).Put(name, own)
}

func (s *secretVerbs) put(api *client.Client, name string, input model.SecretInput) client.Write[model.Secret] {
	if s.personal {
		own := model.PersonalInput{Value: input.Value, Destinations: input.Destinations}
		return client.PutPersonal(api, s.place, name, own)
	}
	return client.Secrets(api, s.place).Put(name, input)
}

// rehearse tries an input before its value is typed, so that any refusal or confirmation comes first.
func (s *secretVerbs) rehearse(
	ctx context.Context, api *client.Client, name string, input model.SecretInput,
) (err error) {
	if input.Value = new(standIn); s.forAllProjects() {
		_, _, err = putOwn(api, name, input).Rehearse(ctx)
	} else {
		_, _, err = s.put(api, name, input).Rehearse(ctx)
	}
	return err
}

// change edits the value that the flags mean.
func (s *secretVerbs) change(
	cmd *cobra.Command, api *client.Client, name string, orNew bool,
	inputFor func(*heldValue) (model.SecretInput, error),
) (saved any, err error) {
	read := func() (*heldValue, error) { return s.read(cmd, api, name, orNew) }
	if s.forAllProjects() {
		return edit(cmd, read, func(held *heldValue) (client.Write[model.PersonalValue], error) {
			input, err := inputFor(held)
			return putOwn(api, name, input), err
		})
	}
	return edit(cmd, read, func(held *heldValue) (client.Write[model.Secret], error) {
		input, err := inputFor(held)
		return s.put(api, name, input), err
	})
}

func (s *secretVerbs) set() *cobra.Command {
	var (
		settings secretSettings
		noValue  bool
	)
	cmd := s.owned(verb(&cobra.Command{
		Use:   "set NAME",
		Short: "Create a secret or give it a new value, which is asked for or read from standard input",
		Long: `Create a secret, or give it a new value. Settings that you leave out are kept.

The value is asked for on a terminal, and otherwise read from standard input. It is never an argument.
A value loses a byte order mark and, if it is one line, its line break. A file secret is stored as it is.`,
		Example: `  loadout secrets set github_token -p shop
  loadout secrets set kubeconfig -p shop --type file --expose-as KUBECONFIG < config.yaml
  gh auth token | loadout secrets set github_token --all-projects --destinations https://api.githubcopilot.com`,
	}, func(cmd *cobra.Command, api *client.Client, name string) error {
		input := settings.input(cmd)
		input.RemoveValue = noValue
		saved, err := s.change(cmd, api, name, true, func(held *heldValue) (_ model.SecretInput, err error) {
			if s.forAllProjects() && held.Revision == 0 && input.Destinations == nil {
				return input, usagef("a new value for all projects needs --destinations: the origins that get it")
			}
			if input.Value != nil || noValue {
				return input, nil
			}
			prompt := newPrompter(cmd)
			if prompt.terminal != nil {
				if err := s.rehearse(cmd.Context(), api, name, input); err != nil {
					return input, err
				}
			}
			input.Value, err = readSecretValue(prompt, name, cmp.Or(input.Type, held.kind))
			return input, err
		})
		if isForbidden(err) && !s.personal && !s.forAllProjects() {
			return fmt.Errorf("%w\nFor a value of your own: %s",
				err, s.place.CommandOn("secrets set", name, "--personal"))
		}
		return done(cmd, saved, err, "Saved %s.", s.title(name))
	}))
	settings.register(cmd)
	cmd.Flags().BoolVar(&noValue, "no-value", false, "keep no shared value, so that each user sets their own")
	cmd.MarkFlagsMutuallyExclusive("no-value", "personal")
	cmd.MarkFlagsMutuallyExclusive("no-value", "all-projects")
	return cmd
}

func (s *secretVerbs) edit() *cobra.Command {
	var settings secretSettings
	cmd := s.owned(verb(&cobra.Command{
		Use: "edit NAME", Short: "Change a secret's settings, and keep its value",
		Example: "  loadout secrets edit npm_token -p shop --available-for tasks,build",
	}, func(cmd *cobra.Command, api *client.Client, name string) error {
		saved, err := s.change(cmd, api, name, false, func(*heldValue) (model.SecretInput, error) {
			return settings.input(cmd), nil
		})
		return done(cmd, saved, err, "Saved %s.", s.title(name))
	}))
	settings.register(cmd)
	cmd.MarkFlagsOneRequired(append([]string{"destinations"}, sharedSettings...)...)
	return cmd
}

func (s *secretVerbs) approve() *cobra.Command {
	var named []string
	cmd := s.owned(verb(&cobra.Command{
		Use: "approve NAME", Short: "Let a secret go to more destinations",
		Example: "  loadout secrets approve github_token --to https://mcp.example.com -p shop",
	}, func(cmd *cobra.Command, api *client.Client, name string) error {
		added := named
		saved, err := s.change(cmd, api, name, false, func(held *heldValue) (input model.SecretInput, err error) {
			switch {
			case len(added) > 0:
			case len(held.pending) == 0:
				err = fmt.Errorf("no destination waits for %s; name one with --to", s.title(name))
			case saidYes(cmd):
				added = held.pending
			default: // Whoever edits a server chooses these, so someone must see them.
				added = held.pending
				err = newPrompter(cmd).insist(fmt.Sprintf("Let %s go to %s?", s.title(name), model.Join(added)))
				_ = cmd.Flags().Set("yes", "true") // One question is enough. The flag is a boolean.
			}
			return model.SecretInput{Destinations: slices.Concat(held.destinations, added)}, err
		})
		return done(cmd, saved, err, "Approved %s for %s.", model.Join(added), s.title(name))
	}))
	cmd.Flags().StringSliceVar(&named, "to", nil,
		"these `destinations`: origins, hosted:NAME and task (default: those that wait)")
	return cmd
}

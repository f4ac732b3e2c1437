package cli

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"loadout/internal/model"
)

// placeFlags adds --project and --environment.
func placeFlags(cmd *cobra.Command, place *model.Place) {
	addProjectFlag(cmd, &place.Project)
	cmd.Flags().StringVarP(&place.Environment, "environment", "e", "", "the project's environment")
}

// addProjectFlag adds --project. Without it, the project is LOADOUT_PROJECT's, or the nearest loadout.yaml's.
func addProjectFlag(cmd *cobra.Command, project *string) {
	cmd.Flags().VarP(&projectFlag{name: project}, "project", "p",
		"the project (default: "+projectVariable+", or that of the nearest "+projectFileName+")")
	complete(cmd, "project", completeProjects)
}

// requireProject refuses a command line for which no project is found, unless an exception applies.
func requireProject(cmd *cobra.Command) {
	projectFlagOf(cmd).missing = `name the project with --project or LOADOUT_PROJECT, or run "loadout init" here`
}

// inProject adds --project, to a command that cannot do without one.
func inProject(cmd *cobra.Command, project *string) *cobra.Command {
	addProjectFlag(cmd, project)
	requireProject(cmd)
	return cmd
}

// noProjectIf makes an exception: while it applies, no project is looked for or required.
func noProjectIf(cmd *cobra.Command, applies func() bool) {
	flag := projectFlagOf(cmd)
	flag.exceptions = append(flag.exceptions, applies)
}

// onlyNamedProject is for a command whose --project is not where it works, so that nothing may stand in for it.
func onlyNamedProject(cmd *cobra.Command, usage string) {
	noProjectIf(cmd, func() bool { return true })
	cmd.Flags().Lookup("project").Usage = usage
}

// noProjectFlag adds a flag that leaves the project empty, wherever the command is run.
func noProjectFlag(cmd *cobra.Command, name, usage string) {
	isSet := cmd.Flags().Bool(name, false, usage)
	noProjectIf(cmd, func() bool { return *isSet })
	cmd.MarkFlagsMutuallyExclusive(name, "project")
}

// platformFlag adds --platform, to a command for which no project means the platform.
func platformFlag(cmd *cobra.Command) {
	noProjectFlag(cmd, "platform", "use the platform's catalog, and no project")
}

// isProjectFound reports whether the project came from somewhere else than the command line.
func isProjectFound(cmd *cobra.Command) bool { return projectFlagOf(cmd).source != "" }

// needsProjectForEnvironment is the check of a command for which --project is optional.
func needsProjectForEnvironment(place *model.Place) runFunc {
	return func(*cobra.Command, []string) error {
		if place.Project == "" && place.Environment != "" {
			return usagef("--environment needs --project")
		}
		return nil
	}
}

// choiceFlag adds a flag that takes one of a few words.
func choiceFlag[T ~string](cmd *cobra.Command, value *T, name, usage string, choices ...T) {
	cmd.Flags().Var(choice[T]{value, choices}, name, usage+": "+model.Join(choices))
	words := make([]string, len(choices))
	for i, word := range choices {
		words[i] = string(word)
	}
	complete(cmd, name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}

type choice[T ~string] struct {
	value   *T
	choices []T
}

func (c choice[T]) String() string { return string(*c.value) }
func (c choice[T]) Type() string   { return "string" }

func (c choice[T]) Set(word string) error {
	if !slices.Contains(c.choices, T(word)) {
		return fmt.Errorf("must be one of %s", model.Join(c.choices))
	}
	*c.value = T(word)
	return nil
}

// launchFlags describe a launch, for "exec" and "launch".
type launchFlags struct {
	place   model.Place
	request model.LaunchRequest
	limits  limitFlags
	ttl     time.Duration
}

// launchOnly names the flags that mean nothing without a launch.
var launchOnly = []string{"agent", "flow", "profile", "require", "additional", "limit", "deny", "label", "user", "ttl"}

func (l *launchFlags) register(cmd *cobra.Command) {
	l.registerButAgent(cmd)
	choiceFlag(cmd, &l.request.Agent, "agent", "the agent", model.Agents...)
}

func (l *launchFlags) registerButAgent(cmd *cobra.Command) {
	placeFlags(cmd, &l.place)
	flags := cmd.Flags()
	flags.StringVar(&l.request.Flow, "flow", "", "want the refs of this `package/flow`")
	flags.StringVar(&l.request.Profile, "profile", "", "want the refs, and use the agent, of this agent profile")
	flags.StringSliceVar(&l.request.Required, "require", nil, "refuse the launch without these `refs`")
	flags.StringSliceVar(&l.request.Additional, "additional", nil, "add these `refs` if they are ready")
	l.limits.register(flags)
	flags.StringVar(&l.request.Label, "label", "", "text to find the task by, such as a job's ID")
	flags.StringVar(&l.request.User, "user", "", "launch for the user with this `email`")
	flags.DurationVar(&l.ttl, "ttl", 0, "how long the task may stay active, such as 2h (default 30 days)")
}

func (l *launchFlags) launchRequest() model.LaunchRequest {
	request := l.request
	request.Environment, request.TTLSeconds = l.place.Environment, int64(math.Ceil(l.ttl.Seconds()))
	request.Limits = l.limits.rules()
	return request
}

// complete ignores an error that only a misspelt flag name could cause.
func complete(cmd *cobra.Command, flag string, completion cobra.CompletionFunc) {
	_ = cmd.RegisterFlagCompletionFunc(flag, completion)
}

package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"loadout/internal/client"
	"loadout/internal/configfile"
	"loadout/internal/model"
)

// applier is one run of "loadout apply".
type applier struct {
	request          model.ApplyRequest
	project          string
	platform, dryRun bool
}

func applyCommand() *cobra.Command {
	var a applier
	cmd := &cobra.Command{
		Use:   "apply [-f FILE]",
		Short: "Show how a file differs from its project, and apply it",
		Long: `Show how a file differs from its project, and apply it in one transaction: all or nothing.

The project is the one that the file names, and is created if need be. Secrets keep their values.
Each change takes its usual permission. Without a terminal, applying takes --yes.`,
		Example: `  loadout apply --dry-run
  loadout apply -f loadout.yaml --prune --yes
  loadout export -p shop | loadout apply -f - -p shop-copy --trust --yes`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return usagef("to name the file, write -f %s", args[0])
			}
			return nil
		},
		RunE: withAPI(a.run),
	}
	flags := cmd.Flags()
	flags.StringVarP(&a.request.Filename, "file", "f", model.ConfigurationFileName, "the `file`; - is standard input")
	addProjectFlag(cmd, &a.project)
	onlyNamedProject(cmd, "apply it to this project, whichever the file names")
	flags.BoolVar(&a.platform, "platform", false, "apply the platform's servers and agent profiles")
	flags.BoolVar(&a.dryRun, "dry-run", false, "only show the plan, with its effects")
	flags.BoolVar(&a.request.CompareOnly, "compare", false, "only show the difference, which any viewer may")
	flags.BoolVar(&a.request.Prune, "prune", false, "also delete what the file's lists lack")
	flags.BoolVar(&a.request.Trust, "trust", false, "also trust the definitions that the plan shows")
	flags.BoolVar(&a.request.Force, "force", false, "apply it even if launches will then be refused")
	cmd.MarkFlagsMutuallyExclusive("project", "platform")
	return withJSON(withYes(cmd))
}

func (a *applier) run(cmd *cobra.Command, _ []string, api *client.Client) error {
	prompt := newPrompter(cmd)
	canAsk := prompt.isAttended() && a.request.Filename != "-" && !wantsJSON(cmd)
	if err := a.read(cmd); err != nil {
		return err
	}
	if err := a.chooseProject(); err != nil {
		return err
	}
	plan, held, err := api.PlanApply(cmd.Context(), a.project, a.request)
	if isForbidden(err) && !a.request.CompareOnly {
		return fmt.Errorf("%w\nWith projects:view alone, --compare shows the difference", err)
	} else if err != nil {
		return err
	}
	out := printer{cmd.OutOrStdout()}
	if !wantsJSON(cmd) {
		out.plan(plan)
	}
	var obstacle error
	switch {
	case plan.NeedsForce:
		obstacle = errors.New("nothing was applied: launches may be refused after this, so it takes --force")
	case len(plan.Steps) == 0 || a.dryRun || a.request.CompareOnly:
	case !saidYes(cmd) && !canAsk:
		obstacle = usagef("nothing was applied: add --yes to apply this without being asked, or --dry-run")
	default:
		return a.apply(cmd, prompt, held)
	}
	return cmp.Or(show(cmd, plan, func(printer) {}), obstacle)
}

// apply has the server refuse if anything has changed since the plan.
func (a *applier) apply(cmd *cobra.Command, prompt prompter, held *client.Client) error {
	if !saidYes(cmd) && prompt.insist("Apply this?") != nil {
		return errors.New("nothing was applied")
	}
	result, err := held.Apply(cmd.Context(), a.project, a.request)
	if client.HasCode(err, "basis_changed") {
		problem, _ := errors.AsType[*model.Problem](err)
		problem.Detail = "nothing was applied: the configuration changed after this plan was made. Run it again."
	}
	if err != nil {
		return err
	}
	return show(cmd, result, func(out printer) { out.linef("Applied.") })
}

func (a *applier) read(cmd *cobra.Command) (err error) {
	request := &a.request
	request.Content, err = readNamed(cmd, request.Filename, model.MaxConfigurationBytes)
	if errors.Is(err, fs.ErrNotExist) && request.Filename == model.ConfigurationFileName {
		return usagef("this folder has no %s: name a file with -f", request.Filename)
	} else if request.Filename == "-" {
		request.Filename = "stdin"
	}
	return err
}

// chooseProject takes the file's word, unless the command line gives another. A variable that was set for other
// commands must not send one project's file to another.
func (a *applier) chooseProject() (err error) {
	if a.platform || a.project != "" {
		return nil
	}
	a.project, err = configfile.ProjectOf(a.request.Filename, a.request.Content)
	switch usual := os.Getenv(projectVariable); {
	case err != nil:
		return err
	case a.project == "":
		return usagef("%s is the platform's file: add --platform", a.request.Filename)
	case usual != "" && usual != a.project:
		return usagef("the file is for %s, but %s is %s: choose with --project", a.project, projectVariable, usual)
	}
	return nil
}

package cli

import (
	"errors"
	"io/fs"
	"net/http"
	"os"
	"os/exec"

	"github.com/spf13/cobra"

	"loadout/internal/runner"
)

const execHelp = `Run a command with a task's MCP servers and secrets, and no other servers.

With --project, exec launches a task, runs the command and ends the task. With LOADOUT_TASK_TOKEN set
instead, it is a container's entrypoint: it uses that task, and leaves it active for a restart.
With --build, the command gets the environment's build secrets and no task.

On a terminal, it first offers to connect to the servers that wait for your sign-in.

Before the command starts, exec tries the required remote servers, and stops if one is unreachable or refuses
its credential. Afterwards it names the required servers that failed meanwhile.

If the command is an agent (claude, codex, gemini, bob, opencode or copilot), the flags that it needs are
put after its name. Any other command finds them in LOADOUT_AGENT_ARGS.

The exit status is the command's, or 128 plus the signal that ended it. It is 1 in place of 0 if a required
stdio server died before its first answer. If the command never starts:
  125  the task could not be launched or set up, or a required server failed the check
  126  the command cannot be run
  127  the command was not found`

const execUsage = `pass --project or run "loadout init" to launch a task, or set LOADOUT_TASK_TOKEN to use one`

type execOptions struct {
	launchFlags
	runner runner.Runner
	build  bool
}

func execCommand() *cobra.Command {
	var options execOptions
	cmd := &cobra.Command{
		Use:   "exec [flags] -- COMMAND [ARG...]",
		Short: "Run an agent with a task's MCP servers",
		Long:  execHelp,
		Example: `  loadout exec --project shop -- claude
  loadout exec -p shop --flow review/pr --node analyse --approve-tools -- codex exec "Review this branch"
  LOADOUT_TASK_TOKEN=… loadout exec -- claude -p "Fix the build"
  loadout exec --build -p shop -- docker build --secret id=npm,env=NPM_TOKEN .`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name the command to run after --")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			options.runner.Command, options.runner.Logf = args, stderr(cmd).sayf
			options.runner.BeforeStart = admitAgent
			status, err := options.run(cmd)
			if err != nil {
				return startFailure(err)
			}
			return exitError{status: status}
		},
	}
	options.register(cmd)
	projectFlagOf(cmd).missing = execUsage
	// A container's task is the one that it was given, whatever its checkout says.
	noProjectIf(cmd, func() bool { return os.Getenv("LOADOUT_TASK_TOKEN")+os.Getenv("LOADOUT_TASK_TOKEN_FILE") != "" })
	flags := cmd.Flags()
	flags.SetInterspersed(false) // Flags after the command's name are the command's.
	flags.StringVar(&options.runner.Node, "node", "", "give the command only this node's servers and token")
	flags.BoolVar(&options.runner.ApproveTools, "approve-tools", false,
		"let the agent call the task's MCP tools without asking")
	flags.BoolVar(&options.runner.NoCheck, "no-check", false, "do not try the required remote servers first")
	flags.BoolVar(&options.build, "build", false,
		"give the command the environment's build secrets, and launch nothing")
	for _, flag := range append([]string{"node", "approve-tools", "no-check"}, launchOnly...) {
		cmd.MarkFlagsMutuallyExclusive("build", flag)
	}
	return cmd
}

func (o *execOptions) run(cmd *cobra.Command) (status int, err error) {
	if o.place.Project == "" {
		return o.attach(cmd)
	}
	if o.runner.Client, err = apiClient(cmd); err != nil {
		return 0, err
	}
	if o.build {
		status, err = o.runner.Build(cmd.Context(), o.place)
	} else if err = o.offerSignIns(cmd.Context(), newPrompter(cmd)); err == nil {
		status, err = o.runner.Launch(cmd.Context(), o.place.Project, o.launchRequest())
	}
	return status, rewordRefusal(err, http.StatusUnauthorized, tokenRefused)
}

func (o *execOptions) attach(cmd *cobra.Command) (int, error) {
	for _, flag := range append([]string{"build", "environment"}, launchOnly...) {
		if cmd.Flags().Changed(flag) {
			return 0, usagef("--%s needs --project: with LOADOUT_TASK_TOKEN, exec launches nothing", flag)
		}
	}
	var err error
	if o.runner.Client, err = taskClient(cmd, execUsage); err != nil {
		return 0, err
	}
	status, err := o.runner.Attach(cmd.Context())
	return status, rewordRefusal(err, http.StatusUnauthorized, taskTokenRefused)
}

// startFailure gives the error of a command that never started a status that commands do not use.
func startFailure(err error) error {
	_, isCommand := errors.AsType[*exec.Error](err)
	switch {
	case errors.As(err, &usageError{}), errors.As(err, &exitError{}):
		return err
	case !isCommand:
		return exitError{exitNotPrepared, err}
	case errors.Is(err, exec.ErrNotFound), errors.Is(err, fs.ErrNotExist):
		return exitError{exitNotFound, err}
	default:
		return exitError{exitCannotRun, err}
	}
}

func stdioCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "stdio FILE",
		Short: "Start a task's stdio server (agents call this)",
		Long: `Run the stdio server that FILE describes. A task's configuration has one such file for
each stdio server. The server gets its own variables, and of the agent's only a few that are no credentials,
such as PATH and HOME.

The server replaces this process. Under "loadout exec" it is this one's child, so that exec learns if it dies.`,
		Args: oneName,
		RunE: func(_ *cobra.Command, args []string) error {
			status, err := runner.Stdio(args[0])
			if err != nil {
				return startFailure(err)
			}
			return exitError{status: status}
		},
	}
}

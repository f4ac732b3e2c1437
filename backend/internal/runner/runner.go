// Package runner is the task's side of Loadout: it runs a command with a task's servers and secrets,
// and starts stdio servers for it. Whatever it writes goes in a private folder that ends with the command.
package runner

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"loadout/internal/agents"
	"loadout/internal/client"
	"loadout/internal/model"
)

// Runner runs one command, on this process's terminal and with its environment.
// Its methods return the command's exit status, or an error if the command did not start.
type Runner struct {
	Client  *client.Client
	Command []string
	// Node limits the servers to those of one node of the task's flow.
	Node string
	// ApproveTools lets the agent call the tools of the task's servers without asking.
	ApproveTools bool
	// NoCheck starts the command without trying the required remote servers.
	NoCheck bool
	// BeforeStart runs once the Client has done its part, and before any process starts.
	// What it returns runs once they have ended.
	BeforeStart func(context.Context) (release func(), err error)
	// Logf tells the user something. The text may come from a server.
	Logf func(format string, args ...any)
}

// Launch launches a task, runs the command with it, and ends it.
func (r *Runner) Launch(ctx context.Context, project string, request model.LaunchRequest) (int, error) {
	request.Agent = cmp.Or(request.Agent, r.agent())
	return r.supervise(ctx, func(ctx context.Context, job *job) error {
		task, err := LaunchHere(ctx, r.Client, project, request, r.Logf)
		if err != nil {
			return err
		}
		job.atExit(task.End)
		return r.configure(ctx, job, task.Client, task.Snapshot)
	})
}

// Preview says what Launch would give the command.
func (r *Runner) Preview(ctx context.Context, project string, request model.LaunchRequest) (*model.Preview, error) {
	if _, err := exec.LookPath(r.Command[0]); err != nil {
		return nil, err
	}
	request.Agent, request.HostEnv = cmp.Or(request.Agent, r.agent()), HostVariables()
	return r.Client.Preview(ctx, project, request)
}

// Attach runs the command with the task whose token the client has, and leaves the task active for a restart.
func (r *Runner) Attach(ctx context.Context) (int, error) {
	return r.supervise(ctx, func(ctx context.Context, job *job) error {
		return r.configure(ctx, job, r.Client, nil)
	})
}

// Build runs the command with an environment's build secrets.
func (r *Runner) Build(ctx context.Context, place model.Place) (int, error) {
	return r.supervise(ctx, func(ctx context.Context, job *job) error {
		build, err := r.Client.BuildSecrets(ctx, place)
		if err != nil {
			return err
		}
		if err := r.beforeStart(ctx, job); err != nil {
			return err
		}
		if err := job.makeFolder(""); err != nil {
			return err
		}
		r.Logf("build secrets: %s", listOrNone(exposedNames(build.Secrets)))
		r.logWithheld(build.Withheld)
		return job.apply(agents.Expose(build.Secrets, job.dir))
	})
}

func (r *Runner) beforeStart(ctx context.Context, job *job) error {
	release, err := r.BeforeStart(ctx)
	if err == nil {
		job.atExit(func() error {
			release()
			return nil
		})
	}
	return err
}

// configure fetches a task's configuration, and sets the job up with it. The snapshot may be nil.
func (r *Runner) configure(ctx context.Context, job *job, task *client.Client, snapshot *model.Snapshot) error {
	if err := r.beforeStart(ctx, job); err != nil {
		return err
	}
	version := r.findVersion(ctx, job)
	config, err := task.Config(ctx, model.ConfigQuery{Node: r.Node})
	if err != nil {
		return err
	}
	if other := r.agent(); other != "" && other != config.Agent {
		return fmt.Errorf("the task is for %s, so %s would not get its servers", config.Agent, other)
	}
	if err := job.makeFolder(config.Agent); err != nil {
		return err
	}
	here, err := newTaskHost(job.dir)
	if err != nil {
		return err
	}
	job.servers = &taskServers{
		task: task, place: config.Place, snapshot: snapshot, reporter: newReporter(task), logf: r.Logf,
	}
	job.atExit(job.servers.reporter.Close)
	watches := job.servers.add(here, config.Servers)
	files, err := here.fillServers(config)
	if err != nil {
		return err
	}
	host, err := r.host(here)
	if err != nil {
		return err
	}
	host.Version = <-version
	setup, err := agents.Render(config, job.dir, host)
	if err != nil {
		return err
	}
	setup.Files = slices.Concat(setup.Files, files, watches)
	setup.Notes = append(setup.Notes, folderNotes(config.Servers)...)
	setup.Env[model.WorkspaceVariable], _ = os.Getwd() // OpenCode works wherever a stale one points.
	setup.Env["LOADOUT_TASK_ID"] = config.TaskID
	if r.agent() == "" {
		if len(setup.Args) > 0 {
			const note = "%s gets these servers only if %s passes it $LOADOUT_AGENT_ARGS"
			setup.Notes = append(setup.Notes, fmt.Sprintf(note, config.Agent, r.Command[0]))
		}
		setup.Env["LOADOUT_AGENT_ARGS"], setup.Args = shellWords(setup.Args), nil
	} else if note := agents.UntestedNote(config.Agent, host.Version); note != "" {
		setup.Notes = append(setup.Notes, note)
	}
	r.logDelivered(config, setup.Notes)
	if !r.NoCheck {
		if err := job.servers.check(ctx); err != nil {
			return err
		}
	}
	return job.apply(setup)
}

// agent returns the agent family that the command is named after, if any.
func (r *Runner) agent() model.Agent {
	if name := model.Agent(filepath.Base(r.Command[0])); name != model.Editor && slices.Contains(model.Agents, name) {
		return name
	}
	return ""
}

func (r *Runner) host(here *taskHost) (agents.Host, error) {
	launcher, err := os.Executable()
	if err != nil {
		return agents.Host{}, fmt.Errorf("find the loadout binary: %w", err)
	}
	return agents.Host{
		Root:         os.DirFS("/"),
		Env:          here.variables,
		OS:           runtime.GOOS,
		WorkDir:      here.workspace(),
		Args:         r.Command[1:],
		Launcher:     launcher,
		ApproveTools: r.ApproveTools,
	}, nil
}

// shellWords joins words for a POSIX shell. It quotes only those that need it, so $VARIABLE usually works without eval.
func shellWords(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = model.ShellWord(word)
	}
	return strings.Join(quoted, " ")
}

package runner

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"loadout/internal/agents"
	"loadout/internal/model"
	"loadout/internal/privatefile"
)

const (
	versionTimeout = 3 * time.Second
	// versionLifetime is for a version manager's shim, which stays the same when the agent behind it is upgraded.
	versionLifetime = 24 * time.Hour
)

// findVersion looks for the agent's version while the task is set up. Some agents take a second to say it,
// so they are asked only if neither their package nor an earlier run knows.
func (r *Runner) findVersion(ctx context.Context, job *job) <-chan agents.Version {
	found, agent := make(chan agents.Version, 1), r.agent()
	file, err := filepath.EvalSymlinks(job.program)
	if err != nil || len(agents.TestedVersions[agent]) == 0 {
		close(found)
		return found
	}
	ctx, cancel := context.WithTimeout(ctx, versionTimeout)
	job.atExit(func() error {
		cancel()
		<-found
		return nil
	})
	go func() {
		defer close(found)
		version := packagedVersion(agent, file)
		if version == "" {
			version = rememberedVersion(ctx, agent, file, func() agents.Version { return askVersion(ctx, job.program) })
		}
		found <- version
	}()
	return found
}

// packagedVersion reads the version of the npm package that has the file as the agent's command, if one does.
func packagedVersion(agent model.Agent, file string) agents.Version {
	for _, dir := range []string{filepath.Dir(file), filepath.Dir(filepath.Dir(file))} {
		var manifest struct {
			Version string
			Bin     map[model.Agent]string
		}
		data, err := os.ReadFile(filepath.Join(dir, "package.json"))
		if err == nil && json.Unmarshal(data, &manifest) == nil && filepath.Join(dir, manifest.Bin[agent]) == file {
			return agents.ParseVersion(manifest.Version)
		}
	}
	return ""
}

// rememberedVersion keeps an answer in the user's cache folder for as long as the file stays the same.
func rememberedVersion(ctx context.Context, agent model.Agent, file string, ask func() agents.Version) agents.Version {
	dir, err := os.UserCacheDir()
	info, statErr := os.Stat(file)
	if err != nil || statErr != nil {
		return ask()
	}
	memo := filepath.Join(dir, "loadout", string(agent)+".version")
	identity := fmt.Sprintf("%q %d %d\n", file, info.Size(), info.ModTime().UnixNano())
	if written, err := os.Stat(memo); err == nil && time.Since(written.ModTime()) < versionLifetime {
		data, _ := os.ReadFile(memo) // Then it is asked again.
		if version, isSameFile := strings.CutPrefix(string(data), identity); isSameFile {
			return agents.ParseVersion(version)
		}
	}
	version := ask()
	if ctx.Err() != context.Canceled {
		// With a read-only home, each run asks.
		_ = privatefile.Replace(memo, func(file *os.File) error {
			_, err := file.WriteString(identity + string(version))
			return err
		})
	}
	return version
}

func askVersion(ctx context.Context, program string) agents.Version {
	command := exec.CommandContext(ctx, program, "--version")
	command.Env, command.WaitDelay = Environ(), 100*time.Millisecond
	// In a session of its own it cannot use the terminal, and can be ended with all that it has started.
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	output, _ := command.Output() // One that fails has no version in its output.
	return agents.ParseVersion(string(output))
}

package model

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// launcher is a program that runs the package, file or image that its first plain argument names.
// Each of its patterns may be nil.
type launcher struct {
	// valued matches the flags that take the next argument, and code those that take a script.
	valued, code *regexp.Regexp
	// switches takes the place of valued where those are too many to list: any other flag is taken to have a value.
	switches *regexp.Regexp
	// inert matches the start of an option whose value is data for the program. It captures a variable that it sets.
	inert *regexp.Regexp
}

func oneFlag(pattern string) *regexp.Regexp { return regexp.MustCompile(`^(?:` + pattern + `)$`) }

// launchers are by the names of their programs, without a version.
var launchers = sync.OnceValue(func() map[string]*launcher {
	const (
		scriptFlags = `-[rC]|--(?:require|import|loader|experimental-loader|env-file|env-file-if-exists|config|` +
			`tsconfig|cwd|conditions|input-type|disable-warning|title)`
		npmSwitches = `-[yqsg]+|--(?:yes|no|quiet|silent|verbose|offline|force|bun|global|ignore-\S+|prefer-\S+|` +
			`no-\S+|legacy-peer-deps)`
		uvSwitches = `-[qvnmsU]+|--(?:quiet|verbose|offline|isolated|frozen|locked|active|exact|refresh|reinstall|` +
			`upgrade|script|module|dev|preview|native-tls|system-certs|managed-python|compile-bytecode|all-\S+|no-\S+)`
		dockerSwitches = `-[diqtDPT]+|--(?:rm|init|interactive|tty|detach|quiet|privileged|read-only|replace|build|` +
			`publish-all|service-ports|remove-orphans|sig-proxy|no-\S+)`
		dockerData = `-[hlmpuvw]|--(?:volume|mount|tmpfs|env-file|name|hostname|label|user|workdir|publish|` +
			`net|network|add-host|dns|memory|cpus|gpus|shm-size|platform|pull)`
	)
	commandFlag := oneFlag(`-[a-zA-Z]*c[a-z]*`)
	byName := map[string]*launcher{}
	for names, l := range map[string]*launcher{
		"sh bash dash zsh ksh ash fish": {valued: oneFlag(`[-+][a-z]*[oO]|--rcfile|--init-file`), code: commandFlag},
		"su":                            {code: commandFlag},
		"pwsh powershell":               {valued: oneFlag(`(?i)-ExecutionPolicy`), code: oneFlag(`(?i)-c(?:ommand)?`)},
		"python":                        {valued: oneFlag(`-[WX]`), code: commandFlag},
		"node bun tsx":                  {valued: oneFlag(scriptFlags), code: oneFlag(`-[ep]|-pe|--eval|--print`)},
		"deno":                          {valued: oneFlag(`-c|--config|--import-map`), code: oneFlag(`eval`)},
		"ruby perl":                     {valued: oneFlag(`-[CIr]`), code: oneFlag(`-[ep]|-pe`)},
		"php":                           {valued: oneFlag(`-[cd]`), code: oneFlag(`-r`)},
		"npx npm pnpx pnpm yarn bunx":   {switches: oneFlag(npmSwitches), code: oneFlag(`-c|--call`)},
		"go dnx dotnet":                 {valued: oneFlag(`-C|-tags|--project|--source|--version`)},
		"uv uvx pipx":                   {switches: oneFlag(uvSwitches)},
		"java": {
			valued: oneFlag(`-cp|-classpath|-p|--(?:class-path|module-path|add-opens|add-modules)`),
			inert:  regexp.MustCompile(`^-D[\w.-]+=`),
		},
		"env sudo": {valued: oneFlag(`-[uC]`), code: oneFlag(`-S`), inert: regexp.MustCompile(`^(\w+)=`)},
		"docker podman nerdctl": {
			switches: oneFlag(dockerSwitches),
			inert:    regexp.MustCompile(`^(?:(?:-e|--env)=?(\w+)|` + dockerData + `)=`),
		},
	} {
		for name := range strings.FieldsSeq(names) {
			byName[name] = l
		}
	}
	return byName
})

var (
	subcommands = []string{"run", "exec", "dlx", "tool", "x", "container", "compose"}
	// bareFlag matches a flag with no value joined to it. A shell's may start with +.
	bareFlag = regexp.MustCompile(`^[-+][\w-]*$`)
	// packageName matches a name such as mcp/node, which is a package's or an image's, and no program's path.
	packageName = regexp.MustCompile(`^[@\w][^/]*/`)
)

func launcherOf(command string) *launcher {
	return launchers()[strings.TrimRight(programName(command), "0123456789.")]
}

func programName(command string) string { return strings.TrimSuffix(path.Base(command), ".exe") }

func matches(pattern *regexp.Regexp, text string) bool {
	return pattern != nil && pattern.MatchString(text)
}

// takesValue reports whether the first argument is a flag, and the second its value.
func (l *launcher) takesValue(args []string) bool {
	if len(args) < 2 || l.switches == nil {
		return len(args) >= 2 && matches(l.valued, args[0])
	}
	return AwaitsValue(args[0]) && !l.switches.MatchString(args[0]) && !strings.HasPrefix(args[1], "-")
}

// split returns the launcher's own options, each joined to its value by "=", and the index of what it runs.
// That is len(args) if they name nothing.
func (l *launcher) split(args []string) (options []string, program int, isScript bool) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		flag, _, isJoined := strings.Cut(arg, "=")
		if isScript && !bareFlag.MatchString(arg) || isJoined && matches(l.code, flag) {
			return options, i, true
		}
		// More flags may stand between the one that asks for a script and the script.
		isScript = isScript || matches(l.code, arg)
		switch {
		case l.takesValue(args[i:]) && (!isScript || l.switches == nil):
			i++
			options = append(options, arg+"="+args[i])
		case isScript, strings.HasPrefix(arg, "-"), bareFlag.MatchString(arg), matches(l.inert, arg),
			slices.Contains(subcommands, arg):
			options = append(options, arg)
		default:
			return options, i, false
		}
	}
	return options, len(args), false
}

// isInert reports whether an option's value can have no say in what runs.
func (l *launcher) isInert(option string) bool {
	return matches(l.inert, option) && !slices.ContainsFunc(l.inert.FindStringSubmatch(option)[1:], IsSteeringVariable)
}

// entrypoint returns the launcher, if it is one, to which a container hands the arguments after its image.
func entrypoint(options []string) *launcher {
	for _, option := range slices.Backward(options) {
		if program, ok := strings.CutPrefix(option, "--entrypoint="); ok {
			return launcherOf(program)
		}
	}
	return nil
}

// LaunchedArg returns the index of the argument that names what a launcher, such as npx, is to run.
// It reports false if the command is none, or is given a script, a subcommand or nothing.
func LaunchedArg(command string, args []string) (index int, ok bool) {
	l := launcherOf(command)
	if l == nil {
		return 0, false
	}
	options, index, isScript := l.split(args)
	isSubcommand := func(option string) bool { return slices.Contains(subcommands, option) }
	return index, index < len(args) && !isScript && !slices.ContainsFunc(options, isSubcommand)
}

// ScriptArgs returns the indexes of the arguments that an interpreter would run as code.
// The interpreter may itself be an argument, as it is to env or docker.
func ScriptArgs(command string, args []string) (scripts []int) {
	args = args[:min(len(args), MaxArgs)] // More are refused, and would take long.
	// The words are one ahead of args, so a word's index is that of its own first argument.
	for start, word := range append([]string{command}, args...) {
		for l := launcherOf(word); l != nil && start < len(args); {
			options, program, isScript := l.split(args[start:])
			if isScript && !slices.Contains(scripts, start+program) {
				scripts = append(scripts, start+program)
			}
			l, start = entrypoint(options), start+program+1
		}
	}
	return scripts
}

// ScriptArg returns the first of ScriptArgs, or -1.
func ScriptArg(command string, args []string) int {
	return append(ScriptArgs(command, args), -1)[0]
}

// ChoosesProgram reports whether a variable stands where it tells a launcher, such as npx, what to run.
// Like a steering variable, it must then have the value that was trusted: a version can be the URL of any package.
//
// A cwd counts only if it is absolute. What is in the task's folder is the project's choice in any case.
func (d *Definition) ChoosesProgram(variable string) bool {
	holdsIt := func(text string) bool { return HasPlaceholder(text, Row{Name: variable}) }
	words := d.launcherWords()
	goesByCwd := len(words) > 0 || launcherOf(d.Command) != nil ||
		strings.Contains(d.Command, "/") && !path.IsAbs(d.Command)
	return goesByCwd && path.IsAbs(d.Cwd) && holdsIt(d.Cwd) || slices.ContainsFunc(words, holdsIt)
}

// launcherWords returns what the launchers in a command line go by to find their programs.
func (d *Definition) launcherWords() (words []string) {
	for l, args := launcherOf(d.Command), d.Args; ; {
		if l == nil {
			if l, args = nextLauncher(args); l == nil {
				return words
			}
		}
		options, program, isScript := l.split(args)
		words = append(words, slices.DeleteFunc(slices.Clone(options), l.isInert)...)
		if program == len(args) {
			return words
		}
		name := args[program]
		if l, args = entrypoint(options), args[program+1:]; isScript {
			args = args[min(1, len(args)):] // A shell takes the word after its script for its own name.
			continue
		}
		// It may run another launcher, as in "uv run python".
		if words = append(words, name); l == nil && (!packageName.MatchString(name) || isInBin(name)) {
			l = launcherOf(name)
		}
	}
}

// nextLauncher finds one that a program such as timeout may start, and its arguments.
// It passes over a server's own settings, such as --language python and /home/me/go.
func nextLauncher(args []string) (*launcher, []string) {
	for i, word := range args {
		isValue := i > 0 && strings.HasPrefix(args[i-1], "--") && AwaitsValue(args[i-1])
		isProgram := !strings.Contains(word, "/") || isInBin(word)
		if l := launcherOf(word); l != nil && isProgram && !isValue {
			return l, args[i+1:]
		}
	}
	return nil, nil
}

func isInBin(program string) bool { return strings.HasSuffix(path.Dir(program), "bin") }

package importer

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"loadout/internal/model"
)

func isAtLoopback(spec *model.ServerSpec) bool {
	origin, err := url.Parse(model.SplitURL(spec.URL).Origin)
	return err == nil && model.IsLoopback(origin.Hostname())
}

// needsGateway reports whether direct delivery would lose a server's tool filter, its certificates or its tokens.
func needsGateway(spec *model.ServerSpec) bool {
	return len(spec.Tools)+len(spec.DeniedTools) > 0 || !spec.TLS.IsEmpty() || spec.OAuth != nil
}

// DeliverLocally is for a Loadout that runs elsewhere than its user. It has a server on the user's own machine
// delivered directly, since the gateway would look for it on Loadout's.
func DeliverLocally(spec *model.ServerSpec) {
	if isAtLoopback(spec) && !needsGateway(spec) {
		spec.Delivery = model.Direct
	}
}

// loopbackNote says what a Loadout that runs elsewhere does with a loopback address, or "" for any other.
func loopbackNote(spec *model.ServerSpec) string {
	switch {
	case !isAtLoopback(spec):
		return ""
	case cmp.Or(spec.Delivery, model.ViaGateway) == model.Direct:
		return "Loadout runs elsewhere, so each task reaches this server directly, on its own machine."
	case needsGateway(spec):
		return "Only the gateway can apply this server's tool filter, certificates or OAuth, and to it this address " +
			"is Loadout's own host. Give an address that Loadout can reach, or remove them and set delivery to direct."
	default:
		return "Through the gateway this address is Loadout's own host. " +
			"For a server beside the task, set delivery to direct."
	}
}

// deliverWhereNeeded makes a server direct that reads the task's folder, which the gateway does not know.
func (d *draft) deliverWhereNeeded() {
	if d.Server.Transport != model.Stdio && slices.Contains(d.Server.HostVariables(), model.WorkspaceVariable) {
		d.Server.Delivery = model.Direct
		d.notef("delivery", noteConverted, "The server is told the task's folder, so the task reaches it directly.")
	}
}

// localResource finds a path, an address of the user's own machine, or a variable that names a folder there.
var localResource = lazyRegexp(`(?i)(^|[=:])(~|\.\.?(/|$)|/[^/]|/$|[a-z]:\\)|file:|localhost|127\.0\.0\.1|\[::1\]|` +
	`[{:](HOME|PWD|TMPDIR|XDG_\w+)\b`)

var (
	// relativePath finds data/app or app.db, and no URL.
	relativePath = lazyRegexp(`^[^:]*(/|\.[a-z][a-z0-9]{0,6}$)`)
	// localPackage finds the servers whose whole job is on the user's machine.
	localPackage = lazyRegexp(
		`(?i)\b(git|files?(ystem)?|sqlite|playwright|puppeteer|chrome|browser|desktop|shell|docker)\b`)
)

// runsAnywhere reports whether a command downloads its own package, and names nothing of the user's machine.
func runsAnywhere(spec *model.ServerSpec) bool {
	at := slices.IndexFunc(spec.Args, func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	if spec.Command != "npx" && spec.Command != "uvx" || spec.Cwd != "" || at < 0 {
		return false
	}
	texts := slices.Clone(spec.Args)
	for _, row := range spec.Rows() {
		texts = append(texts, row.Value, row.Prefix, row.Default)
	}
	return !localPackage().MatchString(spec.Args[at]) && !slices.ContainsFunc(texts, localResource().MatchString) &&
		!slices.ContainsFunc(texts[at+1:], relativePath().MatchString)
}

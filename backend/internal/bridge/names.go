package bridge

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
)

const (
	// ownName is that of the editor's entry, and starts the name of the bridge's own tool.
	ownName = "loadout"
	// maxNameBytes leaves room, within the 64 that models allow, for the mcp__loadout__ that an editor may put first.
	maxNameBytes = 50
	// maxRefBytes is how much of its ref a shortened name keeps at least.
	maxRefBytes = 16
	hashDigits  = 8
)

var (
	unsafeInName       = regexp.MustCompile(`[^\w-]`)
	unsafeInStrictName = regexp.MustCompile(`^[^a-zA-Z]|\W`)
	hashedName         = regexp.MustCompile(fmt.Sprintf(`_[0-9a-f]{%d}$`, hashDigits))
)

// target is a tool, prompt or resource as its server knows it.
type target struct{ ref, name string }

// namer has the refs that the editor has or may get. People approve tools by name, so a name does not depend on which
// servers are up or on what they list, and no server can take another's.
type namer struct {
	refs     map[string]bool
	isStrict bool
}

// namer needs the lock.
func (b *Bridge) namer() namer {
	refs := map[string]bool{}
	for _, s := range b.servers {
		refs[s.Ref] = true
	}
	for _, ref := range b.offer.Awaited {
		refs[ref] = true
	}
	return namer{refs, b.StrictNames}
}

// name returns REF_NAME, unless that is too long, has a character that some model refuses, or could be another's.
// It then returns what fits of it, and a hash.
func (n namer) name(t target) string {
	name, unsafe := t.ref+"_"+t.name, unsafeInName
	if n.isStrict {
		unsafe = unsafeInStrictName
	}
	isSafe := len(name) <= maxNameBytes && !unsafe.MatchString(name)
	if isSafe && name != statusName && !isShortened(name) && n.split(name) == t {
		return name
	}
	const room = maxNameBytes - len("_") - hashDigits
	hash := sha256.Sum256([]byte(t.ref + "\x00" + t.name))
	name = unsafe.ReplaceAllString(cut(t.ref, max(maxRefBytes, room-len("_"+t.name)))+"_"+t.name, "_")
	if n.isStrict && name[0] == '_' {
		name = "x" + name
	}
	return fmt.Sprintf("%s_%x", cut(name, room), hash[:hashDigits/2])
}

// split reads a name as REF_NAME, with the longest ref that fits. The ref is empty if none does.
func (n namer) split(name string) target {
	for end := strings.LastIndexByte(name, '_'); end > 0; end = strings.LastIndexByte(name[:end], '_') {
		if n.refs[name[:end]] {
			return target{name[:end], name[end+1:]}
		}
	}
	return target{}
}

func isShortened(name string) bool { return hashedName.MatchString(name) }

func cut(text string, limit int) string { return text[:min(len(text), limit)] }

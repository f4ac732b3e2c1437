package credential_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/credential"
	"loadout/internal/model"
)

// A labelled line is "NAME → VALUE", where the name is a variable's, or url, command or args. ␣ parts arguments, and
// ⏎ is a line break. «» stand around a credential, and {a32} is 32 characters drawn from one of these alphabets.
var alphabets = map[string]string{
	"a": "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789",
	"b": "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+/",
	"l": "abcdefghijklmnopqrstuvwxyz0123456789",
	"U": "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789",
	"h": "0123456789abcdef",
	"d": "0123456789",
}

const drawsPerLine = 20

var (
	drawn  = regexp.MustCompile(`\{[ablUhd]\d+\}`)
	marked = regexp.MustCompile(`(?s)«(.*?)»`)
)

func draw(line string, source *rand.Rand) string {
	line = strings.NewReplacer("{uuid}", "{h8}-{h4}-{h4}-{h4}-{h12}", "⏎", "\n").Replace(line)
	return drawn.ReplaceAllStringFunc(line, func(pattern string) string {
		length, _ := strconv.Atoi(pattern[2 : len(pattern)-1])
		alphabet, text := alphabets[pattern[1:2]], make([]byte, length)
		for i := range text {
			text[i] = alphabet[source.IntN(len(alphabet))]
		}
		return string(text)
	})
}

func definitionOf(line string) model.Definition {
	switch name, value, _ := strings.Cut(marked.ReplaceAllString(line, "$1"), " → "); name {
	case "url":
		return model.Definition{URL: value}
	case "command":
		return model.Definition{Command: value}
	case "args":
		return model.Definition{Args: strings.Split(value, "␣")}
	default:
		return model.Definition{Env: []model.Row{{Name: name, Value: value}}}
	}
}

// isJudgedRightly requires that a credential is warned of, masked and redacted, and that nothing else is any of those.
func isJudgedRightly(t *testing.T, line string) bool {
	definition := definitionOf(line)
	conn, err := credential.Connect(&definition, credential.Values{})
	require.NoError(t, err)
	masked, warned := credential.Mask(definition), len(credential.Warnings(&definition)) > 0
	require.Equal(t, masked, credential.Mask(masked), "masking twice: %s", line)

	match := marked.FindStringSubmatch(line)
	if match == nil {
		return !warned && len(conn.Sensitive) == 0 && assert.ObjectsAreEqual(definition, masked)
	}
	secret := match[1]
	start, end := secret[:min(len(secret), 8)], secret[max(0, len(secret)-8):]
	isGone := func(text string) bool { return !strings.Contains(text, start) && !strings.Contains(text, end) }
	return warned && isGone(fmt.Sprint(masked)) && isGone(credential.Redactor(&conn).Replace("got "+secret+" here"))
}

// score counts draws of credentials and of ordinary values, and those of each that were misjudged.
type score struct{ credentials, misses, ordinary, falseAlarms int }

func scoreOf(t *testing.T, file string) (total score) {
	table, err := os.ReadFile(file)
	require.NoError(t, err)
	for line := range strings.Lines(string(table)) {
		if line = strings.TrimSuffix(line, "\n"); line == "" || line[0] == '#' {
			continue
		}
		source, wrong, example := rand.New(rand.NewPCG(1, uint64(len(line)))), 0, ""
		for range drawsPerLine {
			if drawn := draw(line, source); !isJudgedRightly(t, drawn) {
				wrong, example = wrong+1, drawn
			}
		}
		if wrong > 0 {
			t.Logf("%2d of %d wrong: %q", wrong, drawsPerLine, example)
		}
		if strings.Contains(line, "«") {
			total.credentials, total.misses = total.credentials+drawsPerLine, total.misses+wrong
		} else {
			total.ordinary, total.falseAlarms = total.ordinary+drawsPerLine, total.falseAlarms+wrong
		}
	}
	t.Logf("%+v", total)
	return total
}

func TestLabelledValues(t *testing.T) {
	tuned := scoreOf(t, "testdata/tuned.txt")
	assert.Zero(t, tuned.falseAlarms)
	assert.LessOrEqual(t, tuned.misses, tuned.credentials/500, "a random key can look like words")
}

// The figures may only improve. They flatter the detector, since the lines that it was corrected for have left the file.
func TestHeldOutValues(t *testing.T) {
	heldOut := scoreOf(t, "testdata/held-out.txt")
	assert.LessOrEqual(t, heldOut.misses, 4*drawsPerLine)
	assert.Zero(t, heldOut.falseAlarms)
}

package tasks

import (
	"crypto/rand"
	"io"
	"strings"
)

// The placeholders stand for a task's ID and token. Those are only letters, digits, '-' and '_', which no agent's
// format escapes. The placeholders are random and never shown, so no definition or secret can hold one.
var (
	placeholderStem = rand.Text()

	idPlaceholder, tokenPlaceholder = placeholderStem + "I", placeholderStem + "T"
)

// configTemplate is the encoded configuration that the tasks of one snapshot share, so that it is not rendered
// for each. It is cut into parts at its placeholders, each of which is a part.
type configTemplate []string

func newConfigTemplate(encoded string) (parts configTemplate) {
	for {
		start := strings.Index(encoded, placeholderStem)
		if start < 0 {
			return append(parts, encoded)
		}
		end := start + len(idPlaceholder)
		parts, encoded = append(parts, encoded[:start], encoded[start:end]), encoded[end:]
	}
}

func (t configTemplate) weight() (weight int) {
	const bytesPerPart = 32
	for _, part := range t {
		weight += bytesPerPart + len(part)
	}
	return weight
}

// fill writes the configuration of one task.
func (t configTemplate) fill(to io.Writer, taskID, token string) error {
	for _, part := range t {
		switch part {
		case idPlaceholder:
			part = taskID
		case tokenPlaceholder:
			part = token
		}
		if _, err := io.WriteString(to, part); err != nil {
			return err
		}
	}
	return nil
}

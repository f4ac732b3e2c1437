package tasks

import (
	"crypto/rand"
	"io"
	"regexp"
)

// The placeholders stand for a task's ID and token. Those are only letters, digits, '-' and '_', which no agent's
// format escapes. The placeholders are random and never shown, so no definition or secret can hold one.
var (
	idPlaceholder, tokenPlaceholder = rand.Text(), rand.Text()

	placeholders = regexp.MustCompile(idPlaceholder + "|" + tokenPlaceholder)
)

// configTemplate is the encoded configuration that the tasks of one snapshot share, so that it is not rendered
// for each. It is cut into parts at its placeholders, each of which is a part.
type configTemplate []string

func newConfigTemplate(encoded string) (parts configTemplate) {
	start := 0
	for _, at := range placeholders.FindAllStringIndex(encoded, -1) {
		parts, start = append(parts, encoded[start:at[0]], encoded[at[0]:at[1]]), at[1]
	}
	return append(parts, encoded[start:])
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

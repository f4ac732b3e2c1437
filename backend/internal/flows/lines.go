package flows

import "strings"

// linesOf splits a file after each LF, CR LF or lone CR, so that its lines are numbered as the parser's are.
func linesOf(source string) (lines []string) {
	for source != "" {
		end := strings.IndexAny(source, "\r\n") + 1
		if end == 0 {
			end = len(source)
		} else if strings.HasPrefix(source[end-1:], "\r\n") {
			end++
		}
		lines, source = append(lines, source[:end]), source[end:]
	}
	return lines
}

// lineBreakOf returns what ends a file's first line, or LF if nothing does.
func lineBreakOf(source string) string {
	switch at := strings.IndexAny(source, "\r\n"); {
	case at < 0:
		return "\n"
	case strings.HasPrefix(source[at:], "\r\n"):
		return "\r\n"
	default:
		return source[at : at+1]
	}
}

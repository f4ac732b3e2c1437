package credential

import (
	"net/url"
	"regexp"
	"strings"
)

// Encoders of URLs differ in what they leave as it is: JavaScript's leave marks, Python's the slash,
// and those for a whole path the reserved characters.
var (
	keepMarks    = strings.NewReplacer("%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*")
	keepSlash    = strings.NewReplacer("%2F", "/")
	keepReserved = strings.NewReplacer(
		"%24", "$", "%26", "&", "%2B", "+", "%2C", ",", "%2F", "/", "%3A", ":", "%3B", ";", "%3D", "=", "%40", "@")
	percentEscape = regexp.MustCompile(`%[0-9A-F]{2}`)
)

// percentForms returns the spellings of a value in a URL that a server has encoded anew, or has put in another URL.
func percentForms(value string) []string {
	encoded := percentEncoded(value)
	if encoded == value {
		return nil
	}
	marked := keepMarks.Replace(encoded)
	return []string{
		encoded, marked, keepSlash.Replace(encoded), keepReserved.Replace(encoded), keepReserved.Replace(marked),
		percentEscape.ReplaceAllStringFunc(encoded, strings.ToLower), percentEncoded(encoded),
	}
}

// percentEncoded leaves only what means the same in every part of a URL. A plus sign is a space only in a query.
func percentEncoded(value string) string {
	return strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
}

var notInPath = regexp.MustCompile(`[^\w.~!$&'()*+,;=:@/%\[\]-]+`)

// asPath encodes what net/url would. Given one such character it encodes the whole path anew, and decodes %2F.
func asPath(literal string) string { return notInPath.ReplaceAllStringFunc(literal, percentEncoded) }

package credential

import (
	"slices"
	"strings"
)

// maxNameBytes bounds the work for one name. Of a longer one, the end says the most.
const maxNameBytes = 96

// wordSet is a set of words in lower case.
type wordSet map[string]bool

func setOf(words string) wordSet {
	set := wordSet{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// has also knows a word by its plural.
func (s wordSet) has(word string) bool { return s[word] || s[strings.TrimSuffix(word, "s")] }

var (
	// The endings are found in names that are run together too, such as PGPASSWORD and authtoken.
	passwordEndings = []string{
		"password", "passwd", "passphrase", "passcode", "passwort", "kennwort", "contrasena", "senha", "wachtwoord",
	}
	tokenEndings   = []string{"token", "secret", "authorization", "mnemonic"}
	shortPasswords = setOf("pass pwd pw pswd psw pin")
	phraseKinds    = setOf("seed recovery pass")
	tokenWords     = setOf("pat cookie psk")
	fairWords      = setOf(`auth authentication bearer cred credential jwt tok tkn hmac salt pepper sk otp totp
		sas dsn wpa secrets passwords cookies apikeys`)
	faintWords = setOf(`code session sessionid sessid sid sig signature signing license licence seed appid ak access
		tokens`)

	// A key's or a pass's kind is told by the word before it.
	secretKeys = setOf(`api access secret private priv auth app application license licence master encryption
		signing subscription service role admin account function consumer sdk deploy shared`)
	ordinaryKeys = setOf(`public pub publishable sort partition primary foreign hash range row index unique
		cache project space issue idempotency object bucket lookup group order field column message translation hot
		host site redis map state routing tag label metadata flag short`)
	ordinaryPasses = setOf("first second third last final single multi two one by render must gpio led version")
	ordinaryTokens = setOf("page next continuation pagination stop eos bos pad unk sep mask start end per")

	// describing words make a name be about a credential, as in TOKEN_URL.
	describing = setOf(`url uri endpoint host server domain port file filename path dir directory folder
		location name type kind method mode scheme provider strategy format encoding algorithm alg header param
		field prefix env var variable command cmd helper store storage manager backend source ttl timeout expiry
		expire expiration lifetime age interval limit budget count length size min max enabled disabled required
		scope audience issuer region version user username email stdin prompt policy cache flow arn ref rounds cost
		rotation reset vault hasher complexity strength history rule plugin`)
	// switching words start the name of a switch or a limit, as in USE_TOKEN.
	switching = setOf("use no enable disable skip require allow ask prompt with without has is show hide")
	limiting  = setOf("max min num")
	// labelling words name a credential without giving it away, as in KMS_KEY_ID.
	labelling = setOf("id uuid fingerprint thumbprint version address contract arn")
	// identifying words end the name of something that is random and public.
	identifying = setOf(`guid sha hash digest checksum integrity commit rev revision ref tag image project
		tenant org organization workspace account folder database sheet spreadsheet channel model cert certificate
		pubkey bucket path dir file cursor etag profile playlist video calendar document doc page board table`)
)

// suspect judges the name of a header, variable, parameter, flag or key. The last word that says anything decides.
func suspect(name string) suspicion {
	words := wordsOf(name[max(0, len(name)-maxNameBytes):])
	least := neutral
	for i, word := range slices.Backward(words) {
		before := ""
		if i > 0 {
			before = words[i-1]
		}
		level, after := suspectWord(before, word), words[i+1:]
		switch {
		case level == neutral:
			continue
		case level == faint && len(after) == 0: // An earlier word may say more, as in SECRET_CODE.
			least = faint
			continue
		case len(after) > 0 && labelling.has(after[len(after)-1]):
			if (word == "secret" || word == "session") && after[0] == "id" { // Vault's is one, and so is a session's.
				return faint
			}
			return public
		case slices.ContainsFunc(after, describing.has):
			if level == strong {
				return faint // Some people do call the user's token TOKEN_USER.
			}
			return neutral
		case i > 0 && switching[words[0]], slices.ContainsFunc(words[:i], limiting.has):
			return min(level, faint)
		case len(after) > 0 && !endsInAny(word, passwordEndings):
			return min(level, fair) // GITHUB_TOKEN_PROD is one, and TOKEN_FLAVOUR is not.
		}
		return level
	}
	if least == faint || len(words) == 0 {
		return least
	}
	if last := words[len(words)-1]; labelling.has(last) || identifying.has(last) {
		return public
	}
	return neutral
}

func suspectWord(before, word string) suspicion {
	switch {
	case word == "token" && ordinaryTokens[before], word == "sid" && (before == "account" || before == "service"):
		return public
	case word == "community" && before == "snmp", fairWords.has(word) && (before == "bind" || before == "root"):
		return strong
	case endsInAny(word, passwordEndings), endsInAny(word, tokenEndings), tokenWords[word]:
		return strong
	case shortPasswords[word] && ordinaryPasses[before]:
		return neutral
	case shortPasswords[word], (word == "phrase" || word == "words") && phraseKinds[before]:
		return strong
	case word == "key" || word == "keys":
		return suspectKey(before)
	case strings.HasSuffix(word, "key"):
		return suspectRunTogetherKey(strings.TrimSuffix(word, "key"))
	case strings.HasSuffix(word, "pass") || strings.HasSuffix(word, "pwd"):
		if endsInAny(word, []string{"bypass", "compass", "askpass", "overpass", "oldpwd"}) {
			return neutral
		}
		return strong
	case fairWords.has(word), word == "code" && (before == "access" || before == "license"):
		return fair
	case faintWords[word], before == "" && (word == "k" || word == "t"):
		return faint
	default:
		return neutral
	}
}

func suspectKey(kind string) suspicion {
	switch {
	case secretKeys.has(kind):
		return strong
	case ordinaryKeys[kind]:
		return public
	default:
		return fair
	}
}

// suspectRunTogetherKey is given "openaiapi" for OPENAIAPIKEY.
func suspectRunTogetherKey(start string) suspicion {
	if endsInAny(start, []string{"api", "access", "secret", "private"}) {
		return strong
	}
	return suspectKey(start)
}

func endsInAny(word string, endings []string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(word, ending) })
}

// wordsOf splits a name at punctuation, digits and changes of case: demoAPIKey2 is demo, api and key.
func wordsOf(name string) []string {
	words := make([]string, 0, 4)
	for piece := range pieces(name) {
		if !isDigit(piece[0]) {
			words = append(words, strings.ToLower(piece))
		}
	}
	return words
}

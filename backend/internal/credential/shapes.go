package credential

import (
	"slices"
	"strings"
)

var (
	// tokenPrefixes start a provider's tokens and nothing else.
	tokenPrefixes = strings.Fields(`ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- gldt- glrt- glptt- glsa_ glc_
		sk_live_ sk_test_ rk_live_ rk_test_ whsec_ sk-ant- sk-proj- sk-or- sk-svcacct- xoxb- xoxp- xoxa- xoxc- xoxd-
		xoxe- xoxr- xoxs- xapp- AIza ya29. GOCSPX- ATATT ntn_ lin_api_ sbp_ sb_secret_ shpat_ shpss_ shpca_ dop_v1_
		doo_v1_ figd_ sntrys_ sntryu_ tvly- pplx- pypi-Ag dckr_pat_ hvs. hvb. dp.st. dp.pt. PMAK- NRAK- xkeysib-
		pcsk_ lsv2_ apify_api_ ctx7sk- tskey- sq0atp- sq0csp- AGE-SECRET-KEY- pscale_tkn_ pscale_pw_
		ldo_ ldt_ ldl_ ldc_ ldx_ lds_ ldi_`)
	// shortPrefixes could start a name too, so what follows must look the part.
	shortPrefixes = strings.Fields(`sk- sk_ hf_ npm_ fc- gsk_ xai- r8_ re_ SG. key- secret_ token_ pat- pat_
		api_ phx_ dapi nfp_ napi_ rnd_ jina_ e2b_ squ_ sqp_`)
	// publicPrefixes start what is random and made to be shown: digests, publishable keys and the IDs of objects.
	publicPrefixes = strings.Fields(`sha1- sha256- sha384- sha512- pk_live_ pk_test_ sb_publishable_ phc_
		AAAAB3Nza AAAAC3Nza AAAAE2Vj acct_ cus_ price_ prod_ asst_ vs_ org- org_ proj_ prj_ team_ user_ file-`)
)

// isToken reports whether a word has the shape of a well-known provider's token, or of a JWT.
func isToken(word string) bool {
	const shortestRest = 8
	if len(word) < len("ghp_")+shortestRest {
		return false
	}
	if rest, ok := cutAnyPrefix(word, tokenPrefixes); ok && len(rest) >= shortestRest {
		return true
	}
	if rest, ok := cutAnyPrefix(word, shortPrefixes); ok && len(rest) >= 16 {
		isWords := strings.Contains(rest, "-") && !hasAny(rest, isDigit)
		return isRandom(rest, 16) || strings.HasPrefix(word, "sk-") && !isWords
	}
	return isJWT(word) || isAWSKey(word)
}

func isJWT(word string) bool {
	return strings.HasPrefix(word, "eyJ") && (strings.Contains(word, ".eyJ") || strings.Count(word, ".") >= 2)
}

func isAWSKey(word string) bool {
	rest, ok := cutAnyPrefix(word, []string{"AKIA", "ASIA"})
	return ok && len(rest) == 16 && isAll(rest, func(c byte) bool { return isUpper(c) || isDigit(c) })
}

// isGenerated reports whether a word is a credential by its looks alone. Hashes and most IDs have only one case.
func isGenerated(word string) bool {
	const shortest = 24
	return len(word) >= shortest && hasAny(word, isLower) && hasAny(word, isUpper) && isRandom(word, shortest) &&
		!isHexadecimal(strings.TrimPrefix(word, "0x")) && !isPublicShape(word) && !isPath(word)
}

func isPublicShape(word string) bool {
	_, ok := cutAnyPrefix(word, publicPrefixes)
	return ok
}

func cutAnyPrefix(word string, prefixes []string) (rest string, found bool) {
	i := slices.IndexFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(word, prefix) })
	if i < 0 {
		return "", false
	}
	return word[len(prefixes[i]):], true
}

const pemStart = "-----BEGIN "

// pemBlock measures the PEM block at the start of a text. One with no end takes the rest.
func pemBlock(text string) (length int, isPrivate bool) {
	const dashes = "-----"
	label, body, _ := strings.Cut(text[len(pemStart):], dashes)
	_, end, _ := strings.Cut(body, dashes+"END ")
	_, rest, _ := strings.Cut(end, dashes)
	return len(text) - len(rest), strings.Contains(label, "PRIVATE") || strings.Contains(label, "SECRET")
}

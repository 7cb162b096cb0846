package edgelist

import (
	"slices"
	"strings"
	"unicode"
)

// Column names, as plainName gives them.
var (
	// roles are the pairs of names that say which end of an edge is which.
	roles = [][2]string{
		{"source", "target"}, {"source", "destination"}, {"source", "dest"}, {"src", "dst"}, {"src", "dest"},
		{"src", "tgt"}, {"src", "trg"}, {"src", "target"}, {"from", "to"}, {"origin", "destination"}, {"origin", "dest"},
		{"head", "tail"}, {"subject", "object"}, {"start", "end"}, {"sender", "receiver"}, {"sender", "recipient"},
		{"parent", "child"}, {"citing", "cited"}, {"follower", "followee"}, {"caller", "callee"},
		{"row", "col"}, {"row", "column"},
	}
	// nouns are usual names of an id column that do not tell its kind.
	nouns = strings.Fields(`id name label follower followee followed following manager col column quelle ziel von nach origen destino cible`)
	// neverEnds name a column of a wider table that is about the row itself.
	neverEnds = strings.Fields(`date time timestamp ts t datetime year index row edge record transaction review event
		interaction relation relationship rel predicate action type`)
	// weightNames are the columns that are weights without being asked for, the surest first.
	weightNames = strings.Fields("weight weights edgeweight wt w value count strength frequency freq")
	// strengthWords end the name of a column that is the weight unless one has a name above.
	strengthWords = strings.Fields(`weight weights count counts rating ratings stars score similarity confidence
		probability affinity plays playcount listens clicks views visits interactions occurrences cooccurrences`)
	// signWords name a column that tells friends from foes.
	signWords = strings.Fields("sign polarity sentiment")
	// attributeWords mark a column of numbers that is not a weight.
	attributeWords = strings.Fields(`time timestamp ts t unixtime datetime date year month week day hour epoch created updated
		since start end id idx index key row unnamed type kind label class category group port layer relation rel predicate
		book season episode chapter distance dist length cost rank age lat lon latitude longitude`)
	missing = strings.Fields(`na n/a nan null none inf - ? \n`)
)

func isMissing(value string) bool {
	return len(value) <= 4 && slices.Contains(missing, strings.ToLower(value))
}

// weightRank is the place of a name such as "Weight (kg)" in weightNames, or their number.
func weightRank(name string) int {
	name, _, _ = strings.Cut(name, "(")
	return given(slices.Index(weightNames, plainName(name)), len(weightNames))
}

func isWeightName(name string) bool {
	words := nameWords(name)
	return weightRank(name) < len(weightNames) || len(words) > 0 && slices.Contains(strengthWords, words[len(words)-1])
}

func isAttributeWord(word string) bool { return slices.Contains(attributeWords, word) }

func isAttributeName(name string) bool { return slices.ContainsFunc(nameWords(name), isAttributeWord) }

// plainName keeps the letters of a column name, in lower case, without a final "id" or the like.
func plainName(name string) string {
	name = strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
	for _, suffix := range []string{"id", "name", "label", "index", "node", "vertex"} {
		if len(name) > len(suffix) {
			name = strings.TrimSuffix(name, suffix)
		}
	}
	return name
}

var wordPattern = pattern(`\p{Lu}?\p{Ll}+|\p{Lu}+|\p{Lo}+`)

// nameWords splits a column name such as "playCount" or "Score (0-5)" into words in lower case,
// without the unit or the type, as in "rating:float".
func nameWords(name string) []string {
	if at := strings.IndexAny(name, "(:"); at > 0 {
		name = name[:at]
	}
	return strings.Fields(strings.ToLower(strings.Join(wordPattern().FindAllString(name, -1), " ")))
}

func isUsualName(name string) bool {
	lower, plain := strings.ToLower(name), plainName(name)
	if count([]byte(name), isDigit) > 1 {
		return false
	}
	for _, suffix := range []string{"_id", " id", ".id", "_name", " name"} {
		if strings.HasSuffix(lower, suffix) {
			return true
		}
	}
	return slices.Contains(nouns, plain) || kindOfWord()[plain] != "" || kindOfWord()[noun(name)] != "" && slices.ContainsFunc(nameWords(name), isIDName) ||
		slices.ContainsFunc(roles, func(r [2]string) bool { return slices.Contains(r[:], plain) })
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// isPair recognises names such as "gene1, gene2", "TaxonA, TaxonB" and "u, v".
func isPair(a, b string) bool {
	a, b = strings.ToLower(a), strings.ToLower(b)
	n := len(a) - 1
	if n < 0 || len(b) != len(a) || a[:n] != b[:n] {
		return false
	}
	if ends := a[n:] + b[n:]; n > 0 {
		return !strings.ContainsAny(a[:n], "0123456789") && slices.Contains([]string{"12", "ab", "xy", "uv", "ij"}, ends)
	}
	return a+b == "uv"
}

// roleColumns finds the columns that are named as the source and the target.
func roleColumns(header []string) (source, target int, ok bool) {
	plain := make([]string, len(header))
	for c, name := range header {
		plain[c] = plainName(name)
	}
	for _, pair := range roles {
		source, target = slices.Index(plain, pair[0]), slices.Index(plain, pair[1])
		// "start" and "end" after two other columns are times.
		if source >= 0 && target >= 0 && (pair[0] != "start" || min(source, target) < 2) {
			return source, target, true
		}
	}
	if len(header) > 2 && isPair(header[0], header[2]) && slices.Contains(neverEnds, noun(header[1])) {
		return 0, 2, true // "entity1,relation,entity2"
	}
	words := make([][]string, min(len(header), searched))
	for c := range words {
		words[c] = nameWords(header[c])
	}
	for a := range words {
		for b := a + 1; b < len(words); b++ {
			if differInRole(words[a], words[b]) {
				return a, b, true
			} else if differInRole(words[b], words[a]) {
				return b, a, true
			}
		}
	}
	return 0, 0, false
}

// differInRole says whether two names are the same but for a word that names the end, as
// "from_airport" and "to_airport" are, and "start_time" and "end_time" are not.
func differInRole(a, b []string) bool {
	if len(a) < 2 || len(a) != len(b) || slices.ContainsFunc(a, func(w string) bool { return slices.Contains(neverEnds, w) }) {
		return false
	}
	return slices.ContainsFunc(roles, func(r [2]string) bool {
		at := slices.Index(a, r[0])
		return at >= 0 && slices.Equal(slices.Concat(a[:at], r[1:], a[at+1:]), b)
	})
}

// idColumns returns the columns named as the ends, or else the first two that have a name.
func idColumns(header []string) (source, target int) {
	if source, target, ok := roleColumns(header); ok {
		return source, target
	}
	source = afterIndex(header)
	return source, source + 1
}

// afterIndex returns the first column that is not a data frame's index.
func afterIndex(header []string) (c int) {
	for c < len(header)-2 && (header[c] == "" || strings.HasPrefix(header[c], "Unnamed: ")) {
		c++
	}
	return c
}

// usualNames counts the id columns, 0 to 2, whose names are usual ones.
func usualNames(header []string) int {
	if len(header) < 2 {
		return 0
	}
	source, target := idColumns(header)
	if isPair(header[source], header[target]) || differInRole(nameWords(header[source]), nameWords(header[target])) {
		return 2
	}
	return count([]string{header[source], header[target]}, isUsualName)
}

// findName returns the column of that name, in another letter case if need be, or -1.
func findName(header []string, name string) int {
	if c := slices.Index(header, name); c >= 0 {
		return c
	}
	return slices.IndexFunc(header, func(s string) bool { return strings.EqualFold(s, name) })
}

package edgelist

import (
	"slices"
	"strings"
	"sync"
)

// kinds is what the names of the two ends say about the things that they stand for.
type kinds int

const (
	unknown kinds = iota
	oneKind
	perhapsTwoKinds
	twoKinds
)

const (
	person = "user"
	peer   = "node" // the other end's kind, whichever that is
)

// kindWords has the usual names of an id column. Those joined by "/" are one kind of thing.
const kindWords = `
	user/uid/usr/customer/cust/client/member/person/people/account/profile/visitor/employee/author/actor/character/hero/patient/student/friend/contact/boss/spouse/opponent/recipient/winner/loser/respondent/participant
	node/vertex/entity/neighbor/neighbour/parent/child/ancestor/descendant/predecessor/successor/regulator/interactor/referrer/reference/ref/citation/dependency/prerequisite/reply/retweet/mention/link/peer/partner/other/home/away/left/right/first/second/original/duplicate/match/next/previous/prev/context/follow/source/src/target/dst/dest/destination/origin/from/to/head/tail
	item/iid/product/sku/asin/stockcode/offer movie/film/title book/isbn track/song artist/band album playlist video game app anime show
	paper/article/publication/doc/document/pmid page/url/site/website/domain post/tweet question thread/topic/forum/subreddit news ad
	word/term/keyword/token tag/hashtag genre category brand group/community/club/team course/class skill job project/repo/repository
	business/venue/restaurant/hotel/poi/location/place/listing store/shop/merchant/seller/vendor/supplier company/organization/organisation/firm
	order/basket/cart/invoice session device card recipe ingredient beer joke comic channel journal/conference teacher doctor driver
	gene/protein/tf drug/chemical/compound disease/phenotype pathway plant pollinator airport/station/city country`

var kindOfWord = sync.OnceValue(func() map[string]string {
	kinds := map[string]string{}
	for group := range strings.FieldsSeq(kindWords) {
		words := strings.Split(group, "/")
		for _, word := range words {
			kinds[word] = words[0]
		}
	}
	return kinds
})

// idWords end a column's name without saying what it stands for.
var idWords = strings.Fields("id ids idx index key name no number num code uuid")

// noun is the word of a column's name that says what it holds: "item" in "Liked Item ID".
func noun(name string) string {
	words := nameWords(name)
	for len(words) > 1 && (slices.Contains(idWords, words[len(words)-1]) || len(words[len(words)-1]) == 1) {
		words = words[:len(words)-1]
	}
	if len(words) == 0 {
		return ""
	}
	word := words[len(words)-1]
	for _, suffix := range []string{"", "id", "name", "s"} {
		if stem, ok := strings.CutSuffix(word, suffix); ok && kindOfWord()[stem] != "" {
			return stem
		}
	}
	if len(word) > 4 {
		return strings.TrimSuffix(word, "id")
	}
	return word
}

// kindOf returns the kind of thing that a name stands for, or "" if it is not known.
func kindOf(name string) string {
	word := noun(name)
	endsIn := func(suffixes ...string) bool {
		return len(word) > 4 && slices.ContainsFunc(suffixes, func(s string) bool { return strings.HasSuffix(word, s) })
	}
	switch kind := kindOfWord()[word]; {
	case kind != "":
		return kind
	case isWeightName(name) || isAttributeWord(word):
		return ""
	case endsIn("ed", "ing"): // cited, following
		return peer
	case endsIn("er", "ee", "or"): // lender, trustee, donor
		return person
	}
	return ""
}

func isIDName(name string) bool { return strings.HasSuffix(strings.ToLower(name), "id") }

// areThings says whether two names are of known things, and not of one thing in two forms, as
// "gene_id" and "gene_name" are.
func areThings(a, b string) bool {
	stem := func(name string) []string {
		return slices.DeleteFunc(nameWords(name), func(word string) bool { return slices.Contains(idWords, word) })
	}
	return kindOf(a) != "" && kindOf(b) != "" && (!slices.Equal(stem(a), stem(b)) || slices.Equal(nameWords(a), nameWords(b)))
}

// kindsOf says whether two names, such as "userId" and "movieId", are of two kinds of thing.
func kindsOf(a, b string) kinds {
	kindA, kindB := kindOf(a), kindOf(b)
	switch {
	case kindA == peer, kindB == peer, kindA != "" && kindA == kindB, isPair(a, b), noun(a) == noun(b):
		return oneKind
	case kindA != "" && kindB != "":
		return twoKinds
	case !isIDName(a) || !isIDName(b) || noun(a) == "id" || noun(b) == "id":
		return unknown
	case kindA == person || kindB == person:
		return twoKinds // the words for another person are few, and those for things are not
	}
	return perhapsTwoKinds
}

package usertable

import (
	"regexp"
	"strings"
)

// What a column's name says of it. The names are folded, so "TicketId" comes as one word.
const (
	// sources are what several examples come from.
	sources = `customer|cust|client|patient|subject|user|person|participant|respondent|student|employee|member|` +
		`speaker|author|writer|account|acct|household|family|session|visitor|player|driver|donor|animal|` +
		`device|machine|recording|video|document|doc|conversation|thread|kunde|cliente|paciente|usuario`
	idWords = `id|uid|uuid|guid|idx|identifier|key|no|nr|num|number|ref|hash|#`
	edge    = `[ _.-]`
)

var (
	namesSource = regexp.MustCompile(`^(` + idWords + `)?` + edge + `?(` + sources + `)` + edge + `?(` + idWords +
		`|code|name)?$|` + edge + `(` + sources + `)` + edge + `?id$|^(e-?mail|mrn|ssn|group)$`).MatchString
	namesID = regexp.MustCompile(`id$|^id` + edge + `|^idx$|identifier$`).MatchString
	// endsByChance matches the words that only happen to end as ids do.
	endsByChance = regexp.MustCompile(`(paid|acid|valid|fluid|liquid|solid|humid|lipid|hybrid|rapid|oid|covid|` +
		`(^|` + edge + `)(grid|bid|mid|kid|aid|said|laid|raid|arid|rigid))$`).MatchString
	namesNumber = regexp.MustCompile(`(^|` + edge + `)(index|key|row|ref|serial)$|(no|nr|num|number|nummer|#)\.?$|^row`).MatchString
	// namesCategory matches what new examples share with the old ones.
	namesCategory = regexp.MustCompile(`(^|` + edge + `|product|item)(zip|postal|post|plz|town|city|county|district|state|` +
		`province|region|country|area|zone|neighbou?rhood|type|kind|(sub)?category|class|label|status|brand|model|` +
		`genre|language|colou?r|gender|department|channel|currency|level|year|month|week|day|date|hour)` +
		edge + `?(id|code|name|no|number)?$`).MatchString
	namesRater = regexp.MustCompile(`^(annotator|rater|labell?er|coder|grader|worker|turker|judge|tagger|` +
		`(labell?ed|annotated|rated|coded|graded)` + edge + `?by)` + edge + `?(id|name|no)?$`).MatchString
)

// NamesID reports whether a name is one such as "user_id" or "ticket no".
func NamesID(name string) bool {
	name = strings.ToLower(name)
	return namesID(name) && !endsByChance(name) || namesNumber(name) || namesSource(name)
}

// NamesCategory reports whether a name is one such as "town" or "product_type_id", which holds no groups.
func NamesCategory(name string) bool { return namesCategory(strings.ToLower(name)) }

// NamesRater reports whether a name is that of who gave the labels.
func NamesRater(name string) bool { return namesRater(strings.ToLower(name)) }

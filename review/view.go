package review

import (
	"github.com/curbench-go/curbench/internal/describe"
	"github.com/curbench-go/curbench/internal/subject"
)

// About is what stays the same through a review. Elsewhere a class is its number in Classes.
type About struct {
	Data string `json:"data"`
	// File holds the decisions.
	File    string   `json:"file"`
	Classes []string `json:"classes"`
	// Examples counts those that are asked about.
	Examples int `json:"examples"`
	// Measuring has the runs whose true score is sought. A gain is the second's score minus the first's.
	Measuring []string `json:"measuring"`
	Warnings  []string `json:"warnings"`
}

// The decisions.
const (
	Keep     = "keep"
	Relabel  = "relabel"
	Drop     = "drop"
	Skip     = "skip"
	Withdraw = "" // takes an answer back
	// Suggested is for DecideAll alone. It gives each example its own suggested class.
	Suggested = "suggested"
)

// Decision is a person's answer on one example. Class is the new one, for Relabel.
type Decision struct {
	ID       string `json:"id"`
	Decision string `json:"decision"`
	Class    int    `json:"class"`
}

// Item is an example in a list.
type Item struct {
	ID    string `json:"id"`
	Split string `json:"split"`
	Label int    `json:"label"`
	// Suggested is the likeliest class, which may be the Label, and Doubt ranks how wrong that looks. They are
	// nil for an example that a person has checked, or that is not asked about.
	Suggested *int     `json:"suggested"`
	Doubt     *float64 `json:"doubt"`
	Decision  string   `json:"decision"`
	NewLabel  *int     `json:"new_label"`
	// CopyOf is the id of the first example of which this is a copy or a near-copy, or empty.
	CopyOf string `json:"copy_of"`
	describe.Preview
}

// Question is an example in full.
type Question struct {
	Item
	// Random says that it belongs to the sample. It then has nothing that might lead the answer.
	Random     bool   `json:"random"`
	HasPicture bool   `json:"has_picture"`
	Neighbours []Item `json:"neighbours"`
	Unusual    []Cell `json:"unusual"`
}

// Cell is one that is unusual for its row's label. Usual says in words what that class has there.
type Cell struct {
	Column string `json:"column"`
	Value  string `json:"value"`
	Usual  string `json:"usual"`
}

// Filter chooses examples.
type Filter struct {
	// Search has words that must all occur in the id, the texts or the cells, in any letter case.
	Search string `json:"search"`
	// Show is all, open, answered, changed, doubtful or copies.
	Show  string `json:"show"`
	Label *int   `json:"label"`
	// Offset and Limit choose a part of a Listing. The Limit defaults to 50.
	Offset int `json:"offset"`
	Limit  int `json:"limit"`
}

// Listing is a part of the Total examples that pass a Filter.
type Listing struct {
	Total int    `json:"total"`
	Items []Item `json:"items"`
}

// Progress is what the answers have bought. An estimate and its 95% interval are nil until they can be known.
type Progress struct {
	// Reviewed is the sum of the four below it.
	Reviewed   int `json:"reviewed"`
	Kept       int `json:"kept"`
	Relabelled int `json:"relabelled"`
	Dropped    int `json:"dropped"`
	Skipped    int `json:"skipped"`
	// Sample counts the answers that form a random sample.
	Sample  int  `json:"sample"`
	CanUndo bool `json:"can_undo"`

	// Wrong is the share of the labels as given that are wrong.
	Wrong      *float64    `json:"wrong"`
	WrongRange *[2]float64 `json:"wrong_range"`
	// Score is one run's true score, and Gain that of the second of two over the first. Both are by the Metric.
	Score      *float64    `json:"score"`
	ScoreRange *[2]float64 `json:"score_range"`
	Gain       *float64    `json:"gain"`
	GainRange  *[2]float64 `json:"gain_range"`
	Metric     string      `json:"metric"`

	// Confusions has the largest first.
	Confusions []Confusion `json:"confusions"`
	// Otherwise counts the unanswered labels that now seem wrong.
	Otherwise int `json:"otherwise"`
	// Advice says whether going on is worth it.
	Advice string `json:"advice"`
	// Copies and CopiesInTest count what each action of DecideCopies would drop.
	Copies       int       `json:"copies"`
	CopiesInTest int       `json:"copies_in_test"`
	Commands     []Command `json:"commands"`

	wrong subject.Wrong
}

// Confusion counts the examples that a person moved from one class to another.
type Confusion struct {
	Label int `json:"label"`
	True  int `json:"true"`
	Count int `json:"count"`
}

// Command is a next step. Its Line is quoted for a shell.
type Command struct {
	Purpose string `json:"purpose"`
	Line    string `json:"line"`
}

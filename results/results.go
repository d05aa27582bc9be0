// Package results has the leaderboards' tasks and stored scores, so that they travel inside the program.
package results

import "embed"

// Scores is a file of scores, with a line for each run.
//
//go:embed scores.csv
var Scores string

// Real has those of the suite "real". They are apart, since its news has another recipe than that of Scores.
//
//go:embed real.csv
var Real string

// Suites has each leaderboard's tasks as a sweep file without methods, suites/NAME.yaml.
//
//go:embed suites
var Suites embed.FS

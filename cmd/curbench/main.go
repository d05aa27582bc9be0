// Command curbench runs the CurBench curriculum-learning benchmark.
package main

import "github.com/curbench-go/curbench/cli"

func main() { cli.Main() }

module github.com/curbench-go/curbench/internal/testkit/promises

go 1.26.0

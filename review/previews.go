package review

import (
	"context"
	"sync"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/describe"
	"github.com/curbench-go/curbench/internal/subject"
	"github.com/curbench-go/curbench/tensor"
)

// previews holds all texts and rows, which are searched, and for which a table would be read again each time.
// Images and graphs are drawn when they are needed.
type previews struct {
	source *subject.Subject
	held   []describe.Preview // by row, or nil
	drawn  memo[describe.Preview]
}

func newPreviews(ctx context.Context, s *subject.Subject) (p *previews, err error) {
	p = &previews{source: s}
	if domain := s.Dataset.Examples.Domain(); domain == data.Text || domain == data.Tabular {
		p.held, err = s.Previews(ctx, data.Span(0, len(s.Dataset.Labels)))
	}
	return p, err
}

// of gives the reason in place of an example that cannot be drawn, so that a person can pass it.
func (p *previews) of(ctx context.Context, rows []int) []describe.Preview {
	all := make([]describe.Preview, len(rows))
	var drawing sync.WaitGroup
	turns := make(chan struct{}, tensor.Cores())
	for i, row := range rows {
		if p.held != nil {
			all[i] = p.held[row]
			continue
		}
		turns <- struct{}{}
		drawing.Go(func() {
			all[i] = p.drawn.get(row, func() describe.Preview {
				one, err := p.source.Previews(ctx, []int{row})
				if err != nil {
					return describe.Preview{Texts: []string{err.Error()}}
				}
				return one[0]
			})
			<-turns
		})
	}
	drawing.Wait()
	return all
}

// memo keeps a value for each of the rows that were needed of late.
type memo[T any] struct {
	mu     sync.Mutex
	values map[int]func() T
}

func (m *memo[T]) get(row int, compute func() T) T {
	const most = 2000
	m.mu.Lock()
	value, known := m.values[row]
	if !known {
		if m.values == nil || len(m.values) == most {
			m.values = map[int]func() T{}
		}
		value = sync.OnceValue(compute)
		m.values[row] = value
	}
	m.mu.Unlock()
	return value()
}

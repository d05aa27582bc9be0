package tokenizer

import (
	"encoding/binary"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/graphemes"
)

// precompiled is SentencePiece's table of replacements, most often NFKC with some more rules.
type precompiled struct {
	// units is a double-array trie over the bytes of what is replaced. Its leaves point into
	// replacements, where each ends with a zero byte.
	units        []unit
	replacements string
}

// unit is a node of the trie, in the layout of the library darts-clone. A leaf has its top bit set.
type unit uint32

func (u unit) follows(b byte) bool { return u&(1<<31|0xff) == unit(b) }
func (u unit) hasLeaf() bool       { return u&(1<<8) != 0 }
func (u unit) value() int          { return int(u &^ (1 << 31)) }

// children, by exclusive or with the node's place and with a byte, gives the place of that child.
func (u unit) children() int {
	if u&(1<<9) != 0 {
		return int(u>>10) << 8
	}
	return int(u >> 10)
}

// newPrecompiled takes the trie's length in bytes, the trie and the replacements.
func newPrecompiled(table []byte) (normalizer, error) {
	damaged := errors.New("its precompiled_charsmap is damaged")
	if len(table) < 4 {
		return nil, damaged
	}
	length, table := binary.LittleEndian.Uint32(table), table[4:]
	if length < 4 || uint64(length) > uint64(len(table)) {
		return nil, damaged
	}
	p := &precompiled{units: make([]unit, length/4), replacements: string(table[length:])}
	for i := range p.units {
		p.units[i] = unit(binary.LittleEndian.Uint32(table[4*i:]))
	}
	return p, nil
}

// lookUp returns the replacement of the shortest start of text that has one.
func (p *precompiled) lookUp(text string) (replacement string, ok bool) {
	place := p.units[0].children()
	for _, b := range []byte(text) {
		place ^= int(b)
		if b == 0 || place >= len(p.units) || !p.units[place].follows(b) {
			break
		}
		node := p.units[place]
		place ^= node.children()
		if node.hasLeaf() && place < len(p.units) {
			start := min(p.units[place].value(), len(p.replacements))
			replacement, _, _ = strings.Cut(p.replacements[start:], "\x00")
			return replacement, true
		}
	}
	return "", false
}

// normalize does as Hugging Face's tokeniser does, which is not quite what SentencePiece does: it
// looks up a short grapheme cluster as a whole, and failing that each of its characters.
func (p *precompiled) normalize(text string) string {
	const longestCluster = 5 // bytes
	var out strings.Builder
	out.Grow(len(text))
	for clusters := graphemes.FromString(text); clusters.Next(); {
		cluster := clusters.Value()
		if len(cluster) <= longestCluster {
			if replacement, ok := p.lookUp(cluster); ok {
				out.WriteString(replacement)
				continue
			}
		}
		for cluster != "" {
			_, size := utf8.DecodeRuneInString(cluster)
			replacement, ok := p.lookUp(cluster[:size])
			if !ok {
				replacement = cluster[:size]
			}
			out.WriteString(replacement)
			cluster = cluster[size:]
		}
	}
	return out.String()
}

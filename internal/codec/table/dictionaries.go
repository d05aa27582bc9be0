package table

import (
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"

	"github.com/curbench-go/curbench/internal/declare/limit"
)

// schemaKeepingCategories returns the schema to write a copy with. Arrow and pandas take a column's
// categories, their order and those that no row has from its dictionary, which the library would fill as
// the values come. So each dictionary starts as the file's own.
func (p *parquetRows) schemaKeepingCategories() (*parquet.Schema, error) {
	root := withFields{p.Schema(), slices.Clone(p.Schema().Fields())}
	_, byArrow := p.Lookup("ARROW:schema")
	for i, field := range root.fields {
		leaf, ok := p.Schema().Lookup(field.Name())
		if !byArrow || !ok || !field.Leaf() {
			continue
		}
		values, err := p.categories(leaf.ColumnIndex)
		if err != nil {
			return nil, err
		}
		if values != nil {
			root.fields[i] = categoryField{field, categoryType{field.Type(), values}}
		}
	}
	return parquet.NewSchema(p.Schema().Name(), root), nil
}

// categories returns the values in a column's dictionaries, in their order. It returns nil if those are only
// a way to pack: Arrow reads back as categories nothing but texts and bytes.
func (p *parquetRows) categories(column int) (values []parquet.Value, err error) {
	if p.leaves[column].Node.Type().Kind() != parquet.ByteArray {
		return nil, nil
	}
	seen := map[string]bool{}
	for _, group := range p.RowGroups() {
		pages := group.ColumnChunks()[column].Pages().(*parquet.FilePages)
		dictionary, err := pages.ReadDictionary()
		for i := 0; err == nil && dictionary != nil && i < dictionary.Len(); i++ {
			if value := dictionary.Index(int32(i)); !seen[string(value.ByteArray())] {
				seen[string(value.ByteArray())] = true
				values = append(values, value.Clone())
			}
		}
		_ = pages.Close()
		if err != nil {
			return nil, err
		}
		// Another writer than pandas does not say which columns are categories. Texts soon show.
		if len(values) > limit.Categories && !p.isCategory(column) {
			return nil, nil
		}
	}
	return values, nil
}

type withFields struct {
	parquet.Node
	fields []parquet.Field
}

func (w withFields) Fields() []parquet.Field { return w.fields }

type categoryField struct {
	parquet.Field
	kind categoryType
}

func (c categoryField) Type() parquet.Type { return c.kind }

func (categoryField) Encoding() encoding.Encoding { return &parquet.RLEDictionary }

type categoryType struct {
	parquet.Type
	values []parquet.Value
}

func (c categoryType) NewDictionary(column, size int, data encoding.Values) parquet.Dictionary {
	d := categoryDictionary{c.Type.NewDictionary(column, size, data), c.values}
	d.Reset()
	return d
}

type categoryDictionary struct {
	parquet.Dictionary
	values []parquet.Value
}

// Reset comes before each group of rows.
func (c categoryDictionary) Reset() {
	c.Dictionary.Reset()
	c.Insert(make([]int32, len(c.values)), c.values)
}

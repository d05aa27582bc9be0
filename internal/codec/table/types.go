package table

import (
	"encoding/json"
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// Type is what a file declares of a column, beyond the text of its cells.
type Type struct {
	// Quoted says that the values are strings, in a format that has numbers too.
	Quoted bool
	// Category says that the column has a type for categories.
	Category bool
	// Days is nil but for dates and times that are stored as numbers. It gives a cell's days since 1970, or
	// since midnight, and NaN for an empty one.
	Days func(cell string) float64
}

// Type returns that of a column. JSON declares none, so there it is that of the rows read so far.
func (f *File) Type(column int) Type {
	switch rows := f.leading().source.(type) {
	case *jsonRows:
		return Type{Quoted: rows.quoted != nil && rows.quoted[column]}
	case *parquetRows:
		leaf := rows.leaves[column]
		_, isDecimal := logicalType(leaf).(*format.DecimalType)
		return Type{
			Quoted:   leaf.Node.Type().Kind() == parquet.ByteArray && !isDecimal,
			Category: rows.isCategory(column),
			Days:     daysOf(leaf),
		}
	}
	return Type{}
}

// ClassNames is what a file declares of the labels in a column.
type ClassNames struct {
	// ByNumber has the names of a ClassLabel's numbers, in a Parquet file of Hugging Face. Otherwise it is nil.
	ByNumber []string
	// Categories says that the column has a type for categories.
	Categories bool
	// Verbatim says that the format has a null of its own, so a text such as "N/A" is meant as it is.
	Verbatim bool
}

// ClassNames returns those of a column.
func (f *File) ClassNames(column string) ClassNames {
	classes := ClassNames{Verbatim: f.Separator == 0}
	if p, ok := f.leading().source.(*parquetRows); ok && slices.Contains(f.Header, column) {
		at := slices.Index(f.Header, column)
		classes.ByNumber = p.classLabel(at)
		classes.Categories = p.isCategory(at)
	}
	return classes
}

// isCategory asks the notes of pandas and Hugging Face. Parquet's own dictionaries are only a way to pack.
func (p *parquetRows) isCategory(column int) bool {
	type described struct {
		Name string `json:"field_name"`
		Type string `json:"pandas_type"`
	}
	var notes struct{ Columns []described }
	text, _ := p.Lookup("pandas")
	_ = json.Unmarshal([]byte(text), &notes) // other writers leave none
	return slices.Contains(notes.Columns, described{p.of.names[column], "categorical"}) ||
		p.classLabel(column) != nil
}

const secondsInDay = 24 * 60 * 60

func daysOf(column parquet.LeafColumn) func(cell string) float64 {
	var inDay float64
	switch logical := logicalType(column).(type) {
	case *format.DateType:
		inDay = 1
	case *format.TimeType:
		inDay = unitsInDay(logical.Unit)
	case *format.TimestampType:
		inDay = unitsInDay(logical.Unit)
	default:
		if column.Node.Type().Kind() == parquet.Int96 {
			return sparkDays
		}
		return nil
	}
	return func(cell string) float64 {
		count, err := strconv.ParseFloat(cell, 64)
		if err != nil {
			return math.NaN()
		}
		return count / inDay
	}
}

func unitsInDay(unit format.TimeUnit) float64 {
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		return 1e3 * secondsInDay
	case *format.MicroSeconds:
		return 1e6 * secondsInDay
	}
	return 1e9 * secondsInDay
}

// julianEpoch is the Julian day of 1 January 1970.
const julianEpoch = 2440588

// sparkDays reads 96 bits: a Julian day above the nanoseconds within it.
func sparkDays(cell string) float64 {
	bits, ok := new(big.Int).SetString(cell, 10)
	if !ok {
		return math.NaN()
	}
	day, within := bits.DivMod(bits, new(big.Int).Lsh(big.NewInt(1), 64), new(big.Int))
	return float64(day.Int64()-julianEpoch) + float64(within.Int64())/(1e9*secondsInDay)
}

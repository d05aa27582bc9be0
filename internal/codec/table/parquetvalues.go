package table

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

func logicalType(column parquet.LeafColumn) format.LogicalTypeValue {
	if logical := column.Node.Type().LogicalType(); logical != nil {
		return logical.Value
	}
	return nil
}

// valueText knows the numbers and ids that are stored as something else. Null and NaN give "".
func valueText(v parquet.Value, column parquet.LeafColumn) string {
	if v.IsNull() {
		return ""
	}
	switch logical := logicalType(column).(type) {
	case *format.DecimalType:
		return decimalText(v, int(logical.Scale))
	case *format.Float16Type:
		return halfText(binary.LittleEndian.Uint16(v.ByteArray()))
	case *format.UUIDType:
		b := v.ByteArray()
		return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
	case *format.IntType:
		if !logical.IsSigned && v.Kind() == parquet.Int64 {
			return strconv.FormatUint(v.Uint64(), 10)
		} else if !logical.IsSigned {
			return strconv.FormatUint(uint64(v.Uint32()), 10)
		}
	}
	switch {
	case v.Kind() == parquet.Double:
		return floatText(math.Float64bits(v.Double()), 8)
	case v.Kind() == parquet.Float && math.IsNaN(float64(v.Float())):
		return ""
	}
	return v.String()
}

// decimalText returns v/10^scale, without zeros at the end of its fraction.
func decimalText(v parquet.Value, scale int) string {
	const mostDigits = 1000 // Arrow's widest decimals have 76
	unscaled := new(big.Int)
	switch v.Kind() {
	case parquet.Int32:
		unscaled.SetInt64(int64(v.Int32()))
	case parquet.Int64:
		unscaled.SetInt64(v.Int64())
	default: // two's complement, the highest byte first
		b := v.ByteArray()
		unscaled.SetBytes(b)
		if len(b) > 0 && b[0] >= 0x80 {
			unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
		}
	}
	if scale < 0 || scale > mostDigits || unscaled.BitLen() > 4*mostDigits {
		panic("a decimal is out of range") // as the library does, for damaged to report
	}
	if scale == 0 {
		return unscaled.String()
	}
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	text := new(big.Rat).SetFrac(unscaled, unit).FloatString(scale)
	return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
}

// halfText returns a float16 with the fewest decimals that tell it from its neighbours.
func halfText(bits uint16) string {
	exponent, fraction := int(bits>>10&0x1f), float64(bits&0x3ff)
	if exponent > 0 {
		fraction += 1024
	}
	step := math.Ldexp(1, max(exponent, 1)-25)
	value := fraction * step
	switch {
	case exponent == 0x1f && fraction > 1024:
		return "" // NaN
	case exponent == 0x1f:
		value = math.Inf(1)
	case fraction == 1024 && exponent > 1:
		step /= 2 // below a power of two
	}
	if bits>>15 == 1 {
		value = -value
	}
	for decimals := 0; ; decimals++ {
		text := strconv.FormatFloat(value, 'f', decimals, 64)
		if near, _ := strconv.ParseFloat(text, 64); near == value || math.Abs(near-value) < step/2 {
			return text
		}
	}
}

// cellJSON returns a column's value in one row, or its list of them.
func cellJSON(values []parquet.Value, column parquet.LeafColumn) json.RawMessage {
	if column.MaxRepetitionLevel == 0 {
		return valueJSON(values[0], column)
	}
	// A list without items has one null, whose level says how much of the column's path is there.
	itemLevel := column.MaxDefinitionLevel
	if column.Node.Optional() {
		itemLevel--
	}
	if level := values[0].DefinitionLevel(); level < itemLevel-1 {
		return json.RawMessage("null")
	} else if level < itemLevel {
		return json.RawMessage("[]")
	}
	items := make([]json.RawMessage, len(values))
	for i, v := range values {
		items[i] = valueJSON(v, column)
	}
	return marshal(items)
}

// valueJSON gives times in ISO 8601, and bytes that are not text in Base64.
func valueJSON(v parquet.Value, column parquet.LeafColumn) json.RawMessage {
	if v.IsNull() {
		return json.RawMessage("null")
	}
	text := valueText(v, column)
	isText := v.Kind() == parquet.ByteArray || v.Kind() == parquet.FixedLenByteArray
	switch logical := logicalType(column).(type) {
	case *format.DecimalType, *format.Float16Type:
		isText = false
	case *format.DateType:
		return marshal(time.Unix(0, 0).UTC().AddDate(0, 0, int(v.Int32())).Format(time.DateOnly))
	case *format.TimeType:
		return marshal(instant(v, logical.Unit).Format("15:04:05.999999999"))
	case *format.TimestampType:
		if logical.IsAdjustedToUTC {
			return marshal(instant(v, logical.Unit).Format(time.RFC3339Nano))
		}
		return marshal(instant(v, logical.Unit).Format(localTime))
	}
	switch {
	case v.Kind() == parquet.Int96: // Spark's timestamps: the nanoseconds within a Julian day
		parts := v.Int96()
		day := time.Unix(0, int64(parts[1])<<32|int64(parts[0])).UTC()
		return marshal(day.AddDate(0, 0, int(parts[2])-julianEpoch).Format(localTime))
	case isText && utf8.ValidString(text):
		return marshal(text)
	case isText:
		return marshal([]byte(text))
	case text == "":
		return json.RawMessage("null")
	case !json.Valid([]byte(text)): // infinite
		return marshal(text)
	}
	return json.RawMessage(text)
}

const localTime = "2006-01-02T15:04:05.999999999"

func instant(v parquet.Value, unit format.TimeUnit) time.Time {
	count := v.Int64()
	if v.Kind() == parquet.Int32 {
		count = int64(v.Int32())
	}
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		return time.UnixMilli(count).UTC()
	case *format.MicroSeconds:
		return time.UnixMicro(count).UTC()
	}
	return time.Unix(0, count).UTC()
}

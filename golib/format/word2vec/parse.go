package word2vec

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"
)

// blank marks the bytes that separate fields, as C's isspace does.
var blank = [256]bool{' ': true, '\t': true, '\n': true, '\v': true, '\f': true, '\r': true}

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

func skipBlanks(text []byte) []byte {
	for len(text) > 0 && blank[text[0]] {
		text = text[1:]
	}
	return text
}

// cutField splits text at its first blank.
func cutField(text []byte) (field, rest []byte) {
	end := 0
	for end < len(text) && !blank[text[end]] {
		end++
	}
	return text[:end], text[end:]
}

// parseValues fills out from text, which must hold exactly that many numbers.
func parseValues(text []byte, out []float32) error {
	for i := range out {
		if text = skipBlanks(text); len(text) == 0 {
			return fmt.Errorf("the header promises %d values in a row, but this one has %d", len(out), i)
		}
		value, size := plainDecimal(text)
		if size == 0 {
			field, _ := cutField(text)
			var err error
			if value, err = parseNumber(field); err != nil {
				return err
			}
			size = len(field)
		}
		out[i], text = value, text[size:]
	}
	if extra := len(bytes.Fields(text)); len(skipBlanks(text)) > 0 {
		return fmt.Errorf("the header promises %d values in a row, but this one has %d; an id cannot hold spaces",
			len(out), len(out)+max(extra, 1))
	}
	return nil
}

// plainDecimal reads a field such as -0.25 from the start of text, several times faster than
// parseNumber and with the same result. Its size is 0 for any field that needs parseNumber.
func plainDecimal(text []byte) (value float32, size int) {
	var sign uint32
	if text[0] == '-' {
		sign = 1
	}
	i, digits := int(sign), uint64(0)
	for ; i < len(text) && text[i]-'0' < 10; i++ {
		digits = digits*10 + uint64(text[i]-'0')
	}
	whole, decimals := i-int(sign), 0
	if i < len(text) && text[i] == '.' {
		point := i
		for i++; i < len(text) && text[i]-'0' < 10; i++ {
			digits = digits*10 + uint64(text[i]-'0')
		}
		decimals = i - point - 1
	}
	if whole == 0 || whole+decimals >= len(powersOfTen) || i < len(text) && !blank[text[i]] {
		return 0, 0
	}
	// Both operands are exact, so the quotient is rounded once. Rounding it again to 32 bits can
	// go wrong only if it lies halfway between two of those.
	quotient := float64(int64(digits)) / powersOfTen[decimals]
	if math.Float64bits(quotient)&(1<<29-1) == 1<<28 {
		return 0, 0
	}
	return math.Float32frombits(math.Float32bits(float32(quotient)) | sign<<31), i
}

func parseNumber(field []byte) (float32, error) {
	value, err := strconv.ParseFloat(string(field), 32)
	switch {
	case err == nil && !bytes.ContainsAny(field, "xX"):
		return float32(value), nil
	case string(field) == "-nan": // as C prints it
		return float32(math.NaN()), nil
	case errors.Is(err, strconv.ErrRange):
		return 0, fmt.Errorf("%.40q is too large for a 32-bit float", field)
	}
	return 0, fmt.Errorf("%.40q is not a number; a row is an id without spaces, then numbers such as -0.25, split by spaces", field)
}

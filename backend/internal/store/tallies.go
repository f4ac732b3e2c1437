package store

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"
)

type callKind struct {
	server, tool int64
	outcome      outcomeCode
}

type tally struct{ calls, duration int64 }

func (t tally) plus(more tally) tally { return tally{t.calls + more.calls, t.duration + more.duration} }

type kindTally struct {
	callKind
	tally
}

// Tallies are packed as a table. Its header gives the bytes of each column, as few as the largest number there needs.
// A month's chart reads about a million, and varints would take a branch for each of their bytes.
const (
	tallyColumns = 5
	// wordBytes is also the size of the header, so that a whole word ends at the end of any number.
	wordBytes = 8
)

func (t kindTally) columns() [tallyColumns]int64 {
	return [...]int64{t.server, t.tool, int64(t.outcome), t.calls, t.duration}
}

func packTallies(list []kindTally) []byte {
	packed := make([]byte, wordBytes)
	for _, sum := range list {
		for column, value := range sum.columns() {
			magnitude := uint64(max(value, ^value))
			packed[column] = max(packed[column], byte(bits.Len64(magnitude)/8+1)) // That leaves a bit for the sign.
		}
	}
	for _, sum := range list {
		for column, value := range sum.columns() {
			end := len(packed) + int(packed[column])
			packed = binary.LittleEndian.AppendUint64(packed, uint64(value))[:end]
		}
	}
	return packed
}

// unpackTallies appends to a list.
func unpackTallies(list []kindTally, packed []byte) []kindTally {
	if len(packed) <= wordBytes {
		return list
	}
	var ends, shifts [tallyColumns]int
	size := 0
	for column := range tallyColumns {
		size += int(packed[column])
		ends[column], shifts[column] = size, 8*(wordBytes-int(packed[column]))
	}
	for ; size > 0 && len(packed) >= wordBytes+size; packed = packed[size:] {
		read := func(column int) int64 {
			return int64(binary.LittleEndian.Uint64(packed[ends[column]:])) >> (shifts[column] & 63)
		}
		// Filling it in place saves a copy.
		list = append(list, kindTally{})
		sum := &list[len(list)-1]
		sum.server, sum.tool, sum.outcome = read(0), read(1), outcomeCode(read(2))
		sum.calls, sum.duration = read(3), read(4)
	}
	return list
}

type tallies map[callKind]tally

// addedTo returns the tallies packed together with others. It uses up t.
func (t tallies) addedTo(packed []byte) []byte {
	list := unpackTallies(nil, packed)
	for i, sum := range list {
		list[i].tally = sum.plus(t[sum.callKind])
		delete(t, sum.callKind)
	}
	for kind, sum := range t {
		list = append(list, kindTally{kind, sum})
	}
	slices.SortFunc(list, func(a, b kindTally) int {
		return cmp.Or(cmp.Compare(a.server, b.server), cmp.Compare(a.tool, b.tool))
	})
	return packTallies(slices.DeleteFunc(list, func(sum kindTally) bool { return sum.tally == tally{} }))
}

package credential

import (
	"bytes"
	"encoding/binary"
	"slices"
)

const (
	wordBytes = 8
	sieveBits = 12
)

// sieve finds in one quick pass the part of a text where some long forms may lie, however many they are.
//
// Wherever a form of 15 bytes or more lies in a text, one of the text's aligned words starts within the form's first
// word, and ends within the form. So it is enough to know eight words of each form, and to look at every eighth byte.
type sieve struct {
	longest int
	words   []uint64
	// hashes has a bit for each of the words, which spares nearly every search among them.
	hashes [1 << sieveBits / 64]uint64
}

func newSieve(forms [][]byte) *sieve {
	s := &sieve{}
	for _, form := range forms {
		s.longest = max(s.longest, len(form))
		for offset := range wordBytes {
			word := binary.LittleEndian.Uint64(form[offset:])
			index, bit := hashWord(word)
			s.words, s.hashes[index] = append(s.words, word), s.hashes[index]|bit
		}
	}
	slices.Sort(s.words)
	return s
}

// hashWord is Fibonacci hashing.
func hashWord(word uint64) (index, bit uint64) {
	hash := word * 0x9e3779b97f4a7c15 >> (64 - sieveBits)
	return hash / 64, 1 << (hash % 64)
}

// narrow returns a part of a text outside which none of the forms lies. Without one, it is nearly always empty.
func (s *sieve) narrow(data []byte) (part span) {
	for at := 0; at+wordBytes <= len(data); at += wordBytes {
		word := binary.LittleEndian.Uint64(data[at:])
		if index, bit := hashWord(word); s.hashes[index]&bit == 0 {
			continue
		}
		if _, found := slices.BinarySearch(s.words, word); found {
			if part.end == 0 {
				part.start = max(0, at-wordBytes)
			}
			part.end = min(at+s.longest, len(data))
		}
	}
	return part
}

// hasDisguise reports whether a text has \u, \/ or \\. They start the escapes of JSON with which a credential can have
// a spelling that is none of its forms.
//
// It looks at seven pairs of bytes at once. JSON within JSON has a backslash every few bytes, which slows bytes.Index.
func hasDisguise(data []byte) bool {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	zeroBytes := func(word uint64) uint64 { return (word - ones) &^ word & highBits }
	holds := func(word uint64) bool {
		before := func(second uint64) uint64 { return zeroBytes((word ^ '\\'*ones) | (word>>8 ^ second*ones)) }
		return before('u')|before('/')|before('\\') != 0
	}
	start := bytes.IndexByte(data, '\\')
	if start < 0 {
		return false
	}
	for data = data[start:]; len(data) > wordBytes; data = data[wordBytes-1:] {
		if holds(binary.LittleEndian.Uint64(data)) {
			return true
		}
	}
	var last [wordBytes]byte
	copy(last[:], data)
	return holds(binary.LittleEndian.Uint64(last[:]))
}

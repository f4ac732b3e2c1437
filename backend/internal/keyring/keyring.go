// Package keyring encrypts secrets with AES-256-GCM under a list of keys: the first writes and all read.
package keyring

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
)

const keyBytes = 32

// ErrUnknownKey means that a ciphertext was written with a key that the keyring lacks.
var ErrUnknownKey = errors.New("the ciphertext was written with a key that is not configured")

// Sealed is a ciphertext and the ID of the key that opens it.
type Sealed struct {
	KeyID      string
	Ciphertext []byte
}

// Keyring is an immutable list of keys.
type Keyring struct {
	primary string
	ciphers map[string]cipher.AEAD
}

// Generate returns a new key in the form that Parse reads.
func Generate() string {
	key := make([]byte, keyBytes)
	_, _ = rand.Read(key) // It never fails.
	return base64.StdEncoding.EncodeToString(key)
}

// Parse reads base64 keys separated by commas. Its errors never quote a key.
func Parse(list string) (*Keyring, error) {
	ring := &Keyring{ciphers: map[string]cipher.AEAD{}}
	for i, encoded := range strings.Split(list, ",") {
		key, err := base64.StdEncoding.DecodeString(strings.TrimSpace(encoded))
		if err != nil || len(key) != keyBytes {
			return nil, fmt.Errorf("key %d is not %d bytes in base64; make one with: openssl rand -base64 %[2]d",
				i+1, keyBytes)
		}
		block, err := aes.NewCipher(key)
		if err != nil {
			return nil, err
		}
		sum := sha256.Sum256(key)
		id := hex.EncodeToString(sum[:8])
		if ring.ciphers[id], err = cipher.NewGCMWithRandomNonce(block); err != nil {
			return nil, err
		}
		if i == 0 {
			ring.primary = id
		}
	}
	return ring, nil
}

// PrimaryID identifies the key that writes.
func (k *Keyring) PrimaryID() string { return k.primary }

// Has reports whether the keyring holds a key.
func (k *Keyring) Has(keyID string) bool { return k.ciphers[keyID] != nil }

// Seal encrypts plaintext for one place. A ciphertext that is moved to another place does not open.
func (k *Keyring) Seal(place, plaintext string) Sealed {
	return Sealed{k.primary, k.ciphers[k.primary].Seal(nil, nil, []byte(plaintext), associatedData(k.primary, place))}
}

// Open decrypts what Seal made for the same place.
func (k *Keyring) Open(place string, sealed Sealed) (string, error) {
	if !k.Has(sealed.KeyID) {
		return "", ErrUnknownKey
	}
	plaintext, err := k.ciphers[sealed.KeyID].Open(nil, nil, sealed.Ciphertext, associatedData(sealed.KeyID, place))
	return string(plaintext), err
}

func associatedData(keyID, place string) []byte { return []byte(keyID + "\x00" + place) }

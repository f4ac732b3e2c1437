package model

import (
	"errors"
	"fmt"
	"strings"
)

// Kind says what sort of refusal an Error is. The API and the gateway each map it to a status.
type Kind int

// The kinds of refusal.
const (
	KindMalformed Kind = iota + 1
	KindUnauthenticated
	KindForbidden
	KindNotFound
	KindConflict
	KindStale
	KindTooLarge
	KindInvalid
	KindRateLimited
	KindUnavailable
)

// Error is a refusal that is safe to show to the caller. Any other error is internal.
type Error struct {
	Kind Kind
	// Code is stable, for programs.
	Code string
	// Detail says what went wrong and what to do.
	Detail     string
	Fields     []FieldError
	Unresolved []Omission
}

func (e *Error) Error() string { return e.Detail }

// ItemError is the error of an operation on many things that is about one of them.
type ItemError struct {
	Index int
	Err   error
}

func (e ItemError) Error() string { return e.Err.Error() }
func (e ItemError) Unwrap() error { return e.Err }

// Errorf builds an Error.
func Errorf(kind Kind, code, format string, args ...any) *Error {
	return &Error{Kind: kind, Code: code, Detail: message(format, args...)}
}

// NotFound reports a thing that does not exist or that the caller may not know of.
func NotFound(noun, name string) *Error {
	return Errorf(KindNotFound, "not_found",
		"There is no %s %q that you can see. Check the name and your grants.", noun, name)
}

// EnvironmentNotFound is NotFound for an environment. A request that names none is told why it was about the default.
func EnvironmentNotFound(name string) *Error {
	missing := NotFound("environment", name)
	if name == DefaultEnvironment {
		missing.Detail = `There is no environment "default" that you can see. Name another, as with --environment.`
	}
	return missing
}

// Duplicate reports a name that is taken.
func Duplicate(noun, name string) *Error {
	return Errorf(KindConflict, "duplicate",
		"The %s %q already exists (letter case is ignored). Choose another name.", noun, name)
}

// InUse refuses to remove a thing that others depend on, and names them.
func InUse(thing, kindOfUser string, users []string, remedy string) *Error {
	const spelledOut = 20
	return Errorf(KindConflict, "in_use",
		"The %s is used by %s: %s. %s", thing, Plural(len(users), kindOfUser), FirstFew(users, spelledOut), remedy)
}

// IsKind reports whether err is an Error of the given kind.
func IsKind(err error, kind Kind) bool {
	refusal, ok := errors.AsType[*Error](err)
	return ok && refusal.Kind == kind
}

// IsRefusal reports whether err is an answer to the request, and not a failure to give one.
func IsRefusal(err error) bool {
	refusal, ok := errors.AsType[*Error](err)
	return ok && refusal.Kind != KindUnavailable
}

// FieldError says what is wrong with one field of a request.
type FieldError struct {
	// Field is the path of the field in the request.
	Field   string `json:"field" example:"headers[0].secret"`
	Message string `json:"message" example:"there is no secret \"github_token\" in this environment"`
	// File is set, with line and column, for a fault inside an uploaded file.
	File   string `json:"file,omitempty" example:"flows/pr/flow.yaml"`
	Line   int    `json:"line,omitempty" example:"7"`
	Column int    `json:"column,omitempty" example:"5"`
}

func (f FieldError) String() string {
	if f.File != "" && f.Line > 0 {
		return fmt.Sprintf("%s:%d:%d: %s", f.File, f.Line, f.Column, f.Message)
	}
	return f.Field + ": " + f.Message
}

// Faults collects every bad field of a request, so that one reply names them all.
type Faults []FieldError

// MaxFaults is the most bad fields that one reply names.
const MaxFaults = 1000

// Addf records a fault, unless there are enough.
func (f *Faults) Addf(field, format string, args ...any) {
	if len(*f) < MaxFaults {
		*f = append(*f, FieldError{Field: shorten(field, MaxLabelBytes), Message: message(format, args...)})
	}
}

// message formats text that may quote a request, which must not be able to make it long.
func message(format string, args ...any) string {
	const maxMessageBytes = 4 << 10
	return shorten(fmt.Sprintf(format, args...), maxMessageBytes)
}

// shorten keeps both ends of a text, since a message ends with what to do.
func shorten(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxBytes/2]+"…"+text[len(text)-maxBytes/2:], "")
}

// Err returns nil if there are no faults, and otherwise a KindInvalid Error that lists them.
func (f Faults) Err() error {
	if len(f) == 0 {
		return nil
	}
	const spelledOut = 3
	var parts []string
	for _, fault := range f[:min(len(f), spelledOut)] {
		parts = append(parts, fault.String())
	}
	if len(f) > spelledOut {
		parts = append(parts, fmt.Sprintf("and %d more", len(f)-spelledOut))
	}
	detail := "Correct these and try again. " + strings.Join(parts, "; ")
	return &Error{Kind: KindInvalid, Code: "invalid", Detail: detail, Fields: f}
}

// Invalid reports a single bad field.
func Invalid(field, format string, args ...any) error {
	var faults Faults
	faults.Addf(field, format, args...)
	return faults.Err()
}

// Warning is advice about something that was saved anyway.
type Warning struct {
	Field   string `json:"field" example:"headers[0].value"`
	Code    string `json:"code" enums:"literal_credential,prefix_spacing,prefix_repeated,secret_missing,secret_destination,secret_unusable,value_unusable,not_offered,new_destination,env_not_allowed,renamed,left_out"`
	Message string `json:"message"`
	// Command, if there is one, mends it from a shell.
	Command string `json:"command,omitempty" example:"loadout secrets set github_token -p shop"`
}

// The codes of warnings.
const (
	WarnLiteralCredential = "literal_credential"
	WarnPrefixSpacing     = "prefix_spacing"
	WarnPrefixRepeated    = "prefix_repeated"
	WarnSecretMissing     = "secret_missing"
	WarnSecretDestination = "secret_destination"
	WarnNewDestination    = "new_destination"
	WarnEnvNotAllowed     = "env_not_allowed"
	WarnNotOffered        = "not_offered"
	WarnSecretUnusable    = "secret_unusable"
	WarnValueUnusable     = "value_unusable"
	WarnRenamed           = "renamed"
	WarnLeftOut           = "left_out"
)

// Index returns the path of a list element, such as headers[2].
func Index(field string, i int) string { return fmt.Sprintf("%s[%d]", field, i) }

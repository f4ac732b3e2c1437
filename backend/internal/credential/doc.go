// Package credential holds every rule about the values that must not leak. It is pure.
//
//   - Filling (fill.go) turns a definition's references into the bytes that a server is sent.
//   - Detecting (detect.go) finds the literals that look like credentials, for warnings and import.
//   - Masking (mask.go) takes those out of a definition before it goes into a lasting record.
//   - Redacting (redact.go) takes the filled values out of whatever a server says.
package credential

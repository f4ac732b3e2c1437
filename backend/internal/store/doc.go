// Package store keeps Loadout's data in SQLite or PostgreSQL, and what is read often in memory.
//
// # Reading
//
// Every query is a method of [Reader]. The [Store] is the Reader of committed data. A [Tx] is the Reader of
// that data together with its own writes, so the same code serves a request and a step of a longer change.
//
// # Writing
//
// There are three ways to write, and none of them waits for another except over a row that both want:
//
//   - A [Configuration] transaction changes configuration or grants. These run one at a time across all
//     replicas, so one can check the current state with ordinary reads and rely on it until it commits.
//   - A [Runtime] transaction keeps a record of what is going on: a sign-in, a test result, a tool's change.
//     It locks only the rows that it depends on. One that changes a task is a [Tasks] transaction.
//   - [Store.Launch] and [Store.FinishTask] are runtime writes that concurrent callers commit in batches.
//
// The exception is a change that must see every task, as a revocation or the destruction of a secret's old
// version must. It holds launches and Tasks transactions off from that moment until it commits. locks.go has the rules.
//
// # Caching
//
// A write names the topics that it touches: one project, one user, one task. Its commit adds them to the
// revision log, [Store.Sync] reads what other replicas have added there, and an entry of a [Cache] is good until
// one of its topics comes up. That log is all that replicas know of each other.
//
// # Rows
//
// The types that GORM maps to tables are private to this package. The model's nouns know nothing of columns.
package store
